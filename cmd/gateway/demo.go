package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"chatgateway/docs"
	"chatgateway/internal/agents/faq"
	"chatgateway/internal/app"
)

// The names that demo.yaml gives.
const (
	demoOperator  = "owner"
	demoWidget    = "site"
	demoHook      = "demo"
	demoManual    = "data/manual"
	demoQuestions = "data/questions.md"
)

// The curl line reads its secret from the file, since whatever is printed may end in a log.
const demoWelcome = `
Chat Gateway is running its built-in demo, and keeps its state under ./data.

  Write as a visitor:
    %[1]s/widget/` + demoWidget + `/demo

  Answer as an operator (the link works once; "gateway link" prints another):
    %[2]s

  Write as a program, from this folder:
    curl %[1]s/hooks/` + demoHook + `/$(cat ` + demoHookSecret + `) ` +
	`-d '{"conversation": "first", "text": "What is Chat Gateway?"}'

The API's token is in ` + demoOwnerToken + `. "gateway init" writes a configuration of your own.
`

// welcomeToDemo says how to try the demo that listens at url.
func welcomeToDemo(cmd *cobra.Command, gateway *app.App, url string) {
	say(cmd, demoWelcome, url, gateway.SignInLink(demoOperator))
}

// unpackManual writes the pages that are missing, or are another version's.
func unpackManual() error {
	names, _ := fs.Glob(docs.Pages, "*/*.md") // fails only for a bad pattern
	files := map[string][]byte{demoQuestions: []byte(faq.AboutTheGateway())}
	for _, name := range names {
		files[filepath.Join(demoManual, name)], _ = docs.Pages.ReadFile(name) // it is there
	}
	for path, text := range files {
		if present, _ := os.ReadFile(path); bytes.Equal(present, text) {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
