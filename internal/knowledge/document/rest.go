package document

import (
	"regexp"
	"slices"
	"strings"
)

var (
	restDirective = regexp.MustCompile(`^\.\.(?: +([\w:-]+?):: *(.*)| .*|)$`)
	restOption    = regexp.MustCompile(`^:[\w -]+:(?: |$)`)
	restLink      = regexp.MustCompile("`([^`<]+?)\\s*<([^`>]+)>`__?")
	restRole      = regexp.MustCompile(":(?:ref|doc|term|abbr):`([^`<]+?)\\s*(?:<[^`>]+>)?`|`([^`]+)`__?\\B")
	restCodeRole  = regexp.MustCompile("(?::[\\w-]+)+:`~?")
	restBorder    = regexp.MustCompile(`^(?:\+[-=+]+\+|=+(?: +=+)+)$`)
)

// restReader writes reStructuredText as Markdown: its headings, code, boxes, tables and links.
type restReader struct {
	out strings.Builder
	// styles are the headings' adornments, in the order that makes their levels.
	styles []string
}

func fromReST(data []byte) (page, error) {
	var r restReader
	r.read(strings.Split(strings.ReplaceAll(lines(data), "\t", "        "), "\n"), 0)
	root, err := markdownTree(r.out.String())
	if err == nil {
		nameSections(root)
	}
	return page{root: root}, err
}

func (r *restReader) read(rest []string, depth int) {
	for len(rest) > 0 {
		line := strings.TrimRight(rest[0], " ")
		bare := strings.TrimSpace(line)
		block, after := indentedUnder(line, rest[1:])
		switch directive := restDirective.FindStringSubmatch(bare); {
		case len(rest) > 2 && isAdornment(line) && strings.TrimSpace(rest[1]) != "" && isAdornment(rest[2]):
			r.heading(rest[1], line[:2])
			after = rest[3:]
		case len(rest) > 1 && bare != "" && isAdornment(rest[1]):
			r.heading(line, rest[1][:1])
			after = rest[2:]
		case directive != nil:
			r.directive(directive[1], directive[2], block, depth)
		case restBorder.MatchString(bare):
			end := max(1, slices.Index(rest, ""))
			r.code("", rest[:end])
			after = rest[end:]
		case strings.HasSuffix(bare, "::"):
			r.prose(strings.TrimSuffix(strings.TrimSuffix(bare, ":"), " :"))
			r.code("", block)
		default:
			r.prose(bare)
			after = rest[1:]
		}
		rest = after
	}
}

func isAdornment(line string) bool {
	line = strings.TrimRight(line, " ")
	return len(line) >= 3 && strings.Contains("=-~^\"'`#*+_", line[:1]) && strings.Trim(line, line[:1]) == ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// indentedUnder returns the block under a directive or a "::", without its indentation, and the lines after it.
func indentedUnder(head string, following []string) (block, after []string) {
	if !strings.Contains(head, "..") && !strings.HasSuffix(head, "::") {
		return nil, following
	}
	indent := 0
	for _, line := range following {
		if blank := strings.TrimSpace(line) == ""; !blank && indentOf(line) <= indentOf(head) {
			break
		} else if !blank && indent == 0 {
			indent = indentOf(line)
		}
		block = append(block, line[min(indent, indentOf(line)):])
	}
	return block, following[len(block):]
}

func (r *restReader) heading(text, style string) {
	if !slices.Contains(r.styles, style) {
		r.styles = append(r.styles, style)
	}
	r.out.WriteString("\n" + strings.Repeat("#", min(6, slices.Index(r.styles, style)+1)) + " ")
	r.prose(strings.TrimSpace(text))
}

func (r *restReader) directive(name, argument string, block []string, depth int) {
	const maxDepth = 10
	for len(block) > 0 && restOption.MatchString(block[0]) {
		block = block[1:]
	}
	switch name {
	case "", "toctree", "contents", "image", "index", "meta", "raw", "include", "literalinclude", "highlight":
	case "code", "code-block", "sourcecode", "math":
		r.code(argument, block)
	default:
		r.prose("\n**" + name[strings.LastIndex(name, ":")+1:] + ":** " + argument)
		if depth < maxDepth {
			r.read(block, depth+1)
		}
	}
	r.out.WriteString("\n")
}

func (r *restReader) code(language string, block []string) {
	r.out.WriteString("\n``````" + language + "\n" + strings.Trim(strings.Join(block, "\n"), "\n") + "\n``````\n\n")
}

func (r *restReader) prose(line string) {
	line = restLink.ReplaceAllString(line, "[$1]($2)")
	line = restRole.ReplaceAllString(line, "$1$2")
	line = restCodeRole.ReplaceAllString(line, "`")
	if item, numbered := strings.CutPrefix(line, "#. "); numbered {
		line = "1. " + item
	}
	r.out.WriteString(line + "\n")
}
