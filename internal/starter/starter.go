// Package starter writes a first configuration.
package starter

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"chatgateway/internal/config"
	"chatgateway/internal/lib/payload"
)

//go:embed parts.tmpl
var parts string

// SchemaFile is where a configuration tells editors to find its schema.
const SchemaFile = "config.schema.json"

// Plan is what to connect.
type Plan struct {
	Channels []Channel
	Agent    Agent
	// Docs is a path from the configuration's folder, or empty.
	Docs string
}

// HasAgent reports whether anyone but people answers.
func (p Plan) HasAgent() bool { return p.Agent.Kind != NoAgent }

// TakesCalls reports whether others must be able to reach the gateway.
func (p Plan) TakesCalls() bool {
	return slices.ContainsFunc(p.Channels, func(c Channel) bool { return c.IsCalled })
}

// Question asks for a value that only the owner knows.
type Question struct {
	// Name is also that of the environment variable which stands in for a missing answer.
	Name, Text, Default string
	Secret, Optional    bool
}

// Takes reports whether an answer has the right shape. A question whose name ends in _URL wants an address.
func (q Question) Takes(answer string) bool {
	answer = strings.TrimSpace(answer)
	if answer == "" || !strings.HasSuffix(q.Name, "_URL") {
		return true
	}
	_, isWeb := payload.WebAddress(answer)
	return isWeb
}

// Result is a configuration, and the questions that it cannot work without.
type Result struct {
	Text       string
	Unanswered []Question
}

type writer struct {
	answer     func(Question) (string, error)
	parts      *template.Template
	unanswered []Question
}

// Write returns a plan's configuration, with fresh secrets. An empty answer is none.
func Write(p Plan, answer func(Question) (string, error)) (Result, error) {
	w := &writer{answer: answer}
	w.parts = template.Must(template.New("").Funcs(template.FuncMap{
		"ask": w.ask, "optional": w.optional, "secret": w.secret, "optionalSecret": w.optionalSecret,
		"part": w.part, "quoted": quoted, "token": rand.Text, "whsec": signingSecret,
		"schemaFile": func() string { return SchemaFile },
	}).Parse(parts))
	var text strings.Builder
	err := w.parts.ExecuteTemplate(&text, "file", p)
	return Result{text.String(), w.unanswered}, err
}

func (w *writer) part(group, kind string) (string, error) {
	var text strings.Builder
	err := w.parts.ExecuteTemplate(&text, group+"/"+kind, nil)
	return text.String(), err
}

func (w *writer) ask(name, text, fallback string) (string, error) {
	return w.value(Question{Name: name, Text: text, Default: fallback})
}

func (w *writer) optional(name, text string) (string, error) {
	return w.value(Question{Name: name, Text: text, Optional: true})
}

func (w *writer) secret(name, text string) (string, error) {
	return w.value(Question{Name: name, Text: text, Secret: true})
}

func (w *writer) optionalSecret(name, text string) (string, error) {
	return w.value(Question{Name: name, Text: text, Secret: true, Optional: true})
}

// value returns an answer as YAML.
func (w *writer) value(q Question) (string, error) {
	answer, err := w.answer(q)
	switch answer = cmp.Or(strings.TrimSpace(answer), q.Default); {
	case answer != "":
		return quoted(answer), err
	case q.Optional && q.Secret:
		return `"${` + q.Name + `:-}"`, err
	case q.Optional:
		return "", err
	}
	w.unanswered = append(w.unanswered, q)
	return `"${` + q.Name + `}"`, err
}

// quoted keeps a text from being read as YAML or as a variable.
func quoted(text string) string {
	return config.Literal(strconv.Quote(text))
}

func signingSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}
