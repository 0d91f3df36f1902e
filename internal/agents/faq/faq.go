// Package faq is the agent kind that needs no model: it looks answers up under
// the headings of a Markdown file.
package faq

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/lib/terms"
)

const (
	maxFileBytes = 1 << 20
	// maxQuestionChars is how much of a message is read.
	maxQuestionChars = 4000
	// maxAnswers bounds the sections sent for one turn.
	maxAnswers = 3
)

//go:embed default.md
var defaultFile string

// AboutTheGateway returns the questions that a look-up without a file or knowledge answers.
func AboutTheGateway() string { return defaultFile }

// Settings configure a look-up. The lines that it says default to English.
type Settings struct {
	// File is looked in before the agent's knowledge. Without either, it is a few questions about Chat Gateway.
	File string `yaml:"file" path:"true"`
	// PersonPhrases are further words by which a party asks for a person.
	PersonPhrases []string `yaml:"person_phrases"`
	Lines         Lines    `yaml:"lines"`
}

// Lines are what the look-up says when it has no section to send.
type Lines struct {
	Greeting string `yaml:"greeting"`
	Thanks   string `yaml:"thanks"`
	NoMatch  string `yaml:"no_match"`
	Person   string `yaml:"person"`
}

type lookup struct {
	index   *index
	phrases []string
	lines   Lines
}

// New reads the file, once, and returns its look-up.
func New(s Settings, env agents.Env) (agents.Caller, error) {
	source := defaultFile
	if env.HasKnowledge {
		source = ""
	}
	if s.File != "" {
		var err error
		if source, err = readFile(s.File); err != nil {
			return nil, &channels.SettingError{Key: "file", Problem: err.Error()}
		}
	}
	sections := parse(source)
	if len(sections) == 0 && (s.File != "" || !env.HasKnowledge) {
		const problem = `has no heading with text under it; write each question as "## Question", with its answer below`
		return nil, &channels.SettingError{Key: "file", Problem: problem}
	}
	l := &lookup{index: newIndex(sections), lines: Lines{
		Greeting: cmp.Or(strings.TrimSpace(s.Lines.Greeting), greeting(sections)),
		Thanks:   cmp.Or(strings.TrimSpace(s.Lines.Thanks), "You're welcome."),
		NoMatch:  cmp.Or(strings.TrimSpace(s.Lines.NoMatch), agents.NoAnswer),
		Person:   cmp.Or(strings.TrimSpace(s.Lines.Person), "I have asked a person to help."),
	}}
	for _, phrase := range s.PersonPhrases {
		plain := strings.Join(terms.Words(phrase), " ")
		if plain == "" {
			return nil, &channels.SettingError{Key: "person_phrases", Problem: "has a phrase without words; remove it"}
		}
		l.phrases = append(l.phrases, plain)
	}
	return l, nil
}

func readFile(path string) (string, error) {
	var raw []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		raw, err = io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot read %s: %w; name a Markdown file", path, cause.Err)
	}
	if len(raw) > maxFileBytes {
		return "", fmt.Errorf("is over %d bytes; shorten it", maxFileBytes)
	}
	return payload.Text(raw), err
}

// greeting offers the file's first question as an example.
func greeting(sections []section) string {
	const line = "Hello! Ask me a question and I will look it up"
	for _, s := range sections {
		if strings.HasSuffix(s.headings[0], "?") {
			return line + ", such as “" + s.headings[0] + "”"
		}
	}
	return line + "."
}
