package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// project returns the files whose path matches, tests and stand-ins aside.
func project(t *testing.T, pattern string) map[string]string {
	root, files, wanted := os.DirFS("../.."), map[string]string{}, regexp.MustCompile(pattern)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() &&
			slices.Contains([]string{".git", "node_modules", "standin", "dist", "data"}, entry.Name()) {
			return fs.SkipDir
		}
		if err == nil && wanted.MatchString(name) && !strings.HasSuffix(name, "_test.go") {
			var content []byte
			content, err = fs.ReadFile(root, name)
			files[name] = string(content)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return files
}

func captures(pattern string, texts ...string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	return found
}

// quotedWords returns the words that stand in code spans.
func quotedWords(text string) []string { return captures(`([\w-]+)`, captures("`([^`\n]+)`", text)...) }

func TestEveryConfigKeyIsInTheManualAndNoOther(t *testing.T) {
	pages, known := project(t, `^docs/.*\.md$`), []string{"timezone"}
	general := pages["docs/channels/bridges.md"]
	for _, name := range []string{"configuration", "agents", "inbox"} {
		general += pages["docs/reference/"+name+".md"]
	}
	for name, source := range project(t, `\.go$`) {
		manual := general
		if kind := captures(`^channels/(\w+)/`, name); kind != nil {
			manual = pages["docs/channels/"+kind[0]+".md"]
		}
		if strings.HasPrefix(name, "internal/knowledge/") {
			manual = pages["docs/reference/knowledge.md"]
		}
		words := quotedWords(manual)
		for _, key := range captures(`yaml:"(\w+)`, source) {
			known = append(known, key)
			if !slices.Contains(words, key) {
				t.Errorf("%s has the key %s, and its page does not", name, key)
			}
		}
	}
	for name, page := range pages {
		for _, table := range captures(`(?m)^\| Key \| Default .*\n((?:\|.*\n)+)`, page) {
			for _, key := range quotedWords(strings.Join(captures(`(?m)^\|([^|]*)`, table), " ")) {
				if !slices.Contains(known, key) {
					t.Errorf("%s lists the key %s, which does not exist", name, key)
				}
			}
		}
	}
}

func TestEveryCommandAndFlagIsInTheManualAndNoOther(t *testing.T) {
	page := project(t, `^docs/reference/commands\.md$`)["docs/reference/commands.md"]
	page = regexp.MustCompile(`(?s)\n### .*?\n## `).ReplaceAllString(page, "") // more on one command
	rows := map[string]string{}
	for _, row := range captures("(?m)^\\| `(.*)$", page) {
		rows[captures(`^(\w+)`, row)[0]] = row
	}
	for _, cmd := range rootCommand().Commands() {
		listed, found := captures(`--([\w-]+)`, rows[cmd.Name()]), rows[cmd.Name()] != ""
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			common := slices.Contains([]string{"url", "operator", "database"}, flag.Name)
			if !common && !slices.Contains(listed, flag.Name) {
				t.Errorf("the manual lacks %s --%s", cmd.Name(), flag.Name)
			}
			listed = slices.DeleteFunc(listed, func(name string) bool { return name == flag.Name })
		})
		delete(rows, cmd.Name())
		if !found || len(listed) > 0 {
			t.Errorf("%s is not in the manual, or has no flags %q", cmd.Name(), listed)
		}
	}
	if len(rows) > 0 {
		t.Errorf("these commands do not exist: %q", rows)
	}
}

func TestEveryErrorCodeIsInTheManualAndNoOther(t *testing.T) {
	var raised []string
	for _, source := range project(t, `^(channels|internal/(httpapi|widget))/\w+\.go$`) {
		raised = append(raised, captures(`(?:Code: +|Code = |http\.Status\w+, )"([a-z_]+)"[,\n]`, source)...)
	}
	page := project(t, `^docs/reference/api\.md$`)["docs/reference/api.md"]
	errors := captures(`(?s)\n## Errors\n(.*?)(?:\n## |$)`, page)
	listed := quotedWords(strings.Join(captures(`(?m)^\| \d[^|]*\|([^|]*)`, errors...), " "))
	slices.Sort(raised)
	raised = slices.Compact(raised)
	slices.Sort(listed)
	if !slices.Equal(raised, listed) {
		t.Errorf("raised: %q\nlisted: %q", raised, listed)
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages := project(t, `\.md$`)
	for name, page := range pages {
		for _, link := range captures(`\]\(([^):]+)\)|src="(docs/[^"]+)"`,
			regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(page, "")) {
			file, anchor, _ := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			headings := captures(`(?m)^#+ (.*)$`, pages[target])
			_, err := os.Stat("../../" + target)
			if err != nil || (anchor != "" && !slices.ContainsFunc(headings, func(heading string) bool {
				return strings.Join(captures(`([\w-]+)`, strings.ToLower(strings.ReplaceAll(heading, " ", "-"))), "") == anchor
			})) {
				t.Errorf("%s links to %s", name, link)
			}
		}
	}
}
