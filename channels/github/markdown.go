package github

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"chatgateway/internal/lib/markup"
)

// zeroWidthSpace after an @ keeps GitHub from seeing a mention.
const zeroWidthSpace = "\u200b"

var (
	// atSign matches every spelling of @. In raw HTML
	// a numeric entity needs no semicolon.
	atSign = regexp.MustCompile(`(?i)@|&commat;|&#0*64;?|&#x0*40;?`)
	// openEntity is an entity without its semicolon, which ends in a letter or digit only as written.
	openEntity = regexp.MustCompile(`&#?\w+$`)
	domain     = regexp.MustCompile(`^[\w.-]+$`)
)

// walk visits the nodes of source as GitHub reads it. visit says whether to go into a node.
// If source is past the limits of parsing, it visits nothing and returns false.
func walk(source []byte, visit func(ast.Node) bool) bool {
	document, whole := markup.GitHub().Parse(source)
	if !whole {
		return false
	}
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && !visit(n) {
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return true
}

// literalBytes flags the bytes of markdown that are code or a link's address, if that can be known.
func literalBytes(markdown string) (literal []bool, known bool) {
	source := []byte(markdown)
	literal = make([]bool, len(source))
	flag := func(start, stop int) {
		for i := start; i < min(stop, len(literal)); i++ {
			literal[i] = true
		}
	}
	// The parser gives an address no position, but gives it as a slice of the source.
	flagAddress := func(address []byte) {
		start := cap(source) - cap(address)
		if len(address) > 0 && start >= 0 && start < len(source) && &source[start] == &address[0] {
			flag(start, start+len(address))
		}
	}
	known = walk(source, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for i := range n.Lines().Len() {
				flag(n.Lines().At(i).Start, n.Lines().At(i).Stop)
			}
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				flag(n.Segment.Start, n.Segment.Stop)
			}
		case *ast.Link:
			flagAddress(n.Destination)
		case *ast.Image:
			flagAddress(n.Destination)
		case *ast.AutoLink:
			if n.AutoLinkType == ast.AutoLinkURL {
				flagAddress(n.Label(source))
			}
		}
		return true
	})
	return literal, known
}

// defuse makes markdown ping nobody, and leaves code, links and e-mail addresses as they are.
// Where those cannot be told apart, it spares nothing.
func defuse(markdown string) string {
	signs := atSign.FindAllStringIndex(markdown, -1)
	if len(signs) == 0 {
		return markdown
	}
	literal, known := literalBytes(markdown)
	var out strings.Builder
	copied := 0
	for _, sign := range signs {
		before, after := markdown[copied:sign[0]], markdown[sign[1]:]
		// A link or an e-mail address ends its word, so an @ right after one begins a mention.
		afterLink := before != "" && (literal[sign[0]-1] || (copied > 0 && domain.MatchString(before)))
		out.WriteString(markdown[copied:sign[1]])
		copied = sign[1]
		spared := known && (literal[sign[0]] || (!afterLink && endsInWord(before)))
		if !spared && mayStartName(markdown[sign[0]:sign[1]], after) {
			out.WriteString(zeroWidthSpace)
		}
	}
	return out.String() + markdown[copied:]
}

// endsInWord reports whether an @ after before is inside a word, as in an e-mail address.
func endsInWord(before string) bool {
	return before != "" && isAlphanumeric(before[len(before)-1]) && !openEntity.MatchString(before)
}

func mayStartName(sign, after string) bool {
	if after == "" || strings.ContainsRune(" \t\r\n", rune(after[0])) || strings.HasPrefix(after, zeroWidthSpace) {
		return false
	}
	digits := "0123456789"
	if strings.ContainsAny(sign, "xX") {
		digits += "abcdefABCDEF"
	}
	otherEntity := sign != "@" && !strings.HasSuffix(sign, ";") && strings.ContainsRune(digits, rune(after[0]))
	return !otherEntity
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// closeFence ends a code block that markdown leaves open, so that what follows it is not shown as code.
func closeFence(markdown string) string {
	for _, fence := range []string{"", longestRun(markdown, '`'), longestRun(markdown, '~')} {
		closed := strings.TrimSuffix(markdown+"\n"+fence, "\n")
		if !endsInCode(closed) {
			return closed
		}
	}
	return markdown
}

func endsInCode(markdown string) bool {
	if !strings.Contains(markdown, "```") && !strings.Contains(markdown, "~~~") {
		return false
	}
	if literal, known := literalBytes(markdown + "\n\nx"); known {
		return slices.Contains(literal[len(markdown)+2:], true)
	}
	var open codeFence
	for line := range strings.Lines(markdown) {
		open.covers(line)
	}
	return open != ""
}

func longestRun(s string, c rune) string {
	longest := ""
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != c }) {
		longest = max(longest, run)
	}
	return longest
}
