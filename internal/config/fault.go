package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Fault is one thing that is wrong with a configuration. It never quotes a secret.
type Fault struct {
	Line    int
	Key     string
	Problem string
}

func (f Fault) Error() string {
	if f.Key == "" {
		return fmt.Sprintf("%d: %s", f.Line, f.Problem)
	}
	return fmt.Sprintf("%d: %s: %s", f.Line, f.Key, f.Problem)
}

// Faults is everything that is wrong with a file, in order of line.
type Faults struct {
	File string
	List []Fault
}

func (f *Faults) Error() string {
	lines := make([]string, len(f.List))
	for i, fault := range f.List {
		lines[i] = f.File + ":" + fault.Error()
	}
	return strings.Join(lines, "\n")
}

// suggest names the likely intended word, or else all that would do.
func suggest(typed string, known []string) string {
	if len(known) == 0 {
		return "none is configured"
	}
	if word, near := nearest(typed, known); near {
		return fmt.Sprintf("did you mean %q?", word)
	}
	return "use one of: " + strings.Join(slices.Sorted(slices.Values(known)), ", ")
}

// nearest returns the known word most like typed, and whether a slip could explain the difference.
func nearest(typed string, known []string) (word string, near bool) {
	typed = strings.ToLower(typed)
	distance := func(word string) int {
		if len(typed) >= 4 && (strings.HasPrefix(word, typed) || strings.HasSuffix(word, typed)) {
			return min(2, levenshtein.ComputeDistance(typed, word))
		}
		return levenshtein.ComputeDistance(typed, word)
	}
	word = slices.MinFunc(slices.Sorted(slices.Values(known)), func(a, b string) int { return distance(a) - distance(b) })
	return word, distance(word) <= max(2, utf8.RuneCountInString(typed)/3)
}

func join(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}
