package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chatgateway/internal/starter"
)

// initFlags say what to connect.
type initFlags struct {
	channels, values []string
	agent, docs      string
}

func initCommand(source *configSource) *cobra.Command {
	var flags initFlags
	cmd := &cobra.Command{
		Use: "init [FILE]", Short: "Ask what to connect, and write a configuration", Args: cobra.MaximumNArgs(1),
		Example: "  gateway init\n  gateway init --channel widget --docs docs --set SITE_URL=https://www.example.com",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && args[0] != source.path {
				if err := refuseBeside(cmd, "the argument", "config"); err != nil {
					return err
				}
			}
			source.path = cmp.Or(append(args, source.named(), usualConfig)...)
			if _, err := os.Lstat(source.path); err == nil {
				return fmt.Errorf("%s exists and was left alone; remove it, or name another file", source.path)
			}
			if slices.ContainsFunc([]string{"channel", "agent", "docs", "set"}, cmd.Flags().Changed) || !atTerminal() {
				return initFromFlags(cmd, source, flags)
			}
			return initFromAnswers(cmd, source)
		},
	}
	cmd.Flags().StringSliceVar(&flags.channels, "channel", nil, "a kind of channel: "+kindsOf(starter.Channels()))
	cmd.Flags().StringVar(&flags.agent, "agent", "faq", "the kind of agent: "+kindsOf(starter.Agents()))
	cmd.Flags().StringVar(&flags.docs, "docs", "", "have the agent answer from the documents in this folder")
	cmd.Flags().StringArrayVar(&flags.values, "set", nil, "NAME=VALUE answers a question, such as for PUBLIC_URL")
	return cmd
}

func kindsOf[T starter.Option](options []T) string {
	kinds := make([]string, len(options))
	for i, option := range options {
		kinds[i], _ = option.Label()
	}
	return strings.Join(kinds, ", ")
}

func initFromFlags(cmd *cobra.Command, source *configSource, flags initFlags) error {
	plan, err := flags.plan(source.path)
	if err != nil {
		return err
	}
	values := map[string]string{}
	for _, pair := range flags.values {
		name, value, found := strings.Cut(pair, "=")
		if _, repeated := values[name]; !found || repeated {
			return misused(cmd, errors.New("--set takes NAME=VALUE, and each name once"))
		}
		values[name] = value
	}
	var asked []string
	result, err := starter.Write(plan, func(q starter.Question) (string, error) {
		defer delete(values, q.Name)
		asked = append(asked, q.Name)
		return values[q.Name], nil
	})
	if err != nil {
		return err
	}
	if len(values) > 0 {
		unused := strings.Join(slices.Sorted(maps.Keys(values)), ", ")
		return fmt.Errorf("--set names %s; these kinds take: %s", unused, cmp.Or(strings.Join(asked, ", "), "nothing"))
	}
	return writeStarter(cmd, source, plan, result)
}

func (f initFlags) plan(configPath string) (plan starter.Plan, err error) {
	switch {
	case len(f.channels) > 0:
	case f.docs == "":
		f.channels = []string{"webhook", "github"}
	default:
		f.channels = []string{"widget", "webhook", "github"}
	}
	if plan.Channels, err = starter.Pick(starter.Channels(), f.channels...); err != nil {
		return plan, fmt.Errorf("--channel %w", err)
	}
	agents, err := starter.Pick(starter.Agents(), f.agent)
	if err != nil {
		return plan, fmt.Errorf("--agent %w", err)
	}
	plan.Agent = agents[0]
	if f.docs != "" && !plan.Agent.ReadsDocs {
		return plan, fmt.Errorf("--docs cannot go with --agent %s, which reads no documents; keep one", f.agent)
	}
	if plan.Docs, err = docsPath(f.docs, configPath); err != nil {
		return plan, fmt.Errorf("--docs must name a folder or a file of documents: %w", err)
	}
	return plan, nil
}

// docsPath returns a folder as the configuration names it: from its own folder, if that is near.
func docsPath(folder, configPath string) (string, error) {
	if folder == "" {
		return "", nil
	}
	// No shell has seen what is typed at a question.
	if inHome, found := strings.CutPrefix(folder, "~/"); found {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		folder = filepath.Join(home, inHome)
	}
	if _, err := os.Stat(folder); err != nil {
		return "", err
	}
	from, fromErr := filepath.Abs(filepath.Dir(configPath))
	to, toErr := filepath.Abs(folder)
	if relative, err := filepath.Rel(from, to); err == nil && !strings.HasPrefix(filepath.ToSlash(relative), "../../") {
		to = relative
	}
	return filepath.ToSlash(to), errors.Join(fromErr, toErr)
}

// writeStarter keeps a file that has faults too, so that no answer is lost.
func writeStarter(cmd *cobra.Command, source *configSource, plan starter.Plan, result starter.Result) error {
	if err := createPrivate(source.path, result.Text); err != nil {
		return err
	}
	schema := filepath.Join(filepath.Dir(source.path), starter.SchemaFile)
	if err := createPrivate(schema, configSchema()); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	say(cmd, "Wrote %s, and its schema for your editor.", source.path)
	if len(result.Unanswered) > 0 {
		sayUnanswered(cmd, result.Unanswered)
	} else if _, err := source.loadQuietly(); err != nil {
		return fmt.Errorf("mend this in the file, and then run `gateway check`:\n%w", err)
	}
	sayNextSteps(cmd, plan, source.path)
	return nil
}
