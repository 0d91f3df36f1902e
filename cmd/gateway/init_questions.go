package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"chatgateway/internal/starter"
)

// interview asks the person at the terminal.
type interview struct{ *term.Terminal }

func initFromAnswers(cmd *cobra.Command, source *configSource) error {
	plan, result, err := holdInterview(source.path)
	if errors.Is(err, io.EOF) {
		return errors.New("\nstopped, and nothing was written")
	} else if err != nil {
		return err
	}
	say(cmd, "")
	return writeStarter(cmd, source, plan, result)
}

func holdInterview(configPath string) (plan starter.Plan, result starter.Result, err error) {
	input := int(os.Stdin.Fd())
	before, err := term.MakeRaw(input)
	if err != nil {
		return plan, result, fmt.Errorf("ask at the terminal: %w; pass --channel instead", err)
	}
	defer func() { err = errors.Join(err, term.Restore(input, before)) }()
	i := interview{term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stdout}, "")}
	if width, height, _ := term.GetSize(int(os.Stdout.Fd())); width > 0 {
		_ = i.SetSize(width, height) // it has drawn nothing yet
	}
	if plan, err = i.plan(configPath); err != nil {
		return plan, result, err
	}
	result, err = starter.Write(plan, i.ask)
	return plan, result, err
}

func (i interview) plan(configPath string) (plan starter.Plan, err error) {
	i.say("Enter takes what stands in brackets, or skips a question. You can change everything later, in %s.", configPath)
	const channels = "Where do people write to you? Name one or several."
	if plan.Channels, err = choose(i, channels, starter.Channels(), len(starter.Channels())); err != nil {
		return plan, err
	}
	agents, err := choose(i, "Who answers first?", starter.Agents(), 1)
	if err != nil {
		return plan, err
	}
	plan.Agent = agents[0]
	if plan.Agent.ReadsDocs {
		plan.Docs, err = i.docs(configPath)
	}
	return plan, err
}

func (i interview) docs(configPath string) (string, error) {
	for {
		folder, err := i.ask(starter.Question{Text: "A folder of documents to answer from", Optional: true})
		if err != nil {
			return "", err
		}
		path, err := docsPath(strings.TrimSpace(folder), configPath)
		if err == nil {
			return path, nil
		}
		i.say("%v; give its path from here, or from /", err)
	}
}

// choose shows a menu, and asks until the answer fits.
func choose[T starter.Option](i interview, question string, options []T, most int) ([]T, error) {
	i.say("\n%s", question)
	for n, option := range options {
		kind, about := option.Label()
		i.say("  %2d  %-9s %s", n+1, kind, about)
	}
	usual, _ := options[0].Label()
	for {
		answer, err := i.read(starter.Question{Default: usual})
		if err != nil {
			return nil, err
		}
		switch picked, err := starter.Pick(options, strings.Fields(strings.ReplaceAll(answer, ",", " "))...); {
		case err != nil:
			i.say("%v", err)
		case len(picked) > most:
			i.say("Name only one.")
		case len(picked) == 0:
			return options[:1], nil
		default:
			return picked, nil
		}
	}
}

func (i interview) ask(q starter.Question) (string, error) {
	if q.Optional {
		q.Text += " (optional)"
	}
	i.say("\n%s", q.Text)
	for {
		answer, err := i.read(q)
		if err != nil || q.Takes(answer) {
			return answer, err
		}
		i.say("Give the whole address, which begins with https:// or http://.")
	}
}

func (i interview) read(q starter.Question) (string, error) {
	switch {
	case q.Secret:
		return i.ReadPassword("(not shown) > ")
	case q.Default != "":
		i.SetPrompt("[" + q.Default + "] > ")
	default:
		i.SetPrompt("> ")
	}
	return i.ReadLine()
}

func (i interview) say(format string, args ...any) { _, _ = fmt.Fprintf(i, format+"\n", args...) }
