package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"chatgateway/internal/app"
	"chatgateway/internal/auth"
	"chatgateway/internal/config"
	"chatgateway/internal/starter"
)

var plainPath = regexp.MustCompile(`^[\w./\\:-]+$`)

// configFlag is what a printed command needs to find a configuration.
func configFlag(path string) string {
	switch {
	case path == usualConfig:
		return ""
	case plainPath.MatchString(path):
		return " --config " + path
	}
	return " --config " + strconv.Quote(path)
}

func sayUnanswered(cmd *cobra.Command, questions []starter.Question) {
	say(cmd, "\nSet these in the environment, or write their values into the file:\n")
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	for _, q := range questions {
		_, _ = fmt.Fprintf(table, "  %s\t%s\n", q.Name, q.Text)
	}
	_ = table.Flush() // the file is written, whatever becomes of this
}

// sayNextSteps leads from a new configuration to its first answer.
func sayNextSteps(cmd *cobra.Command, plan starter.Plan, path string) {
	say(cmd, "\nNext:\n")
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	step := func(command, purpose string) {
		_, _ = fmt.Fprintf(table, "  gateway %s%s\t# %s\n", command, configFlag(path), purpose)
	}
	step("check", "shows each channel's address")
	switch {
	case plan.Docs != "" && plan.Agent.Kind != "pull":
		step(`ask "A question"`, "answers from your documents")
	case !slices.Contains([]string{starter.NoAgent, "faq", "pull"}, plan.Agent.Kind):
		step("check --agent bot", "sends your agent a trial turn")
	}
	for _, c := range plan.Channels {
		if c.Kind != "widget" && c.Kind != "webhook" {
			step("check --channel "+c.ID, "tries the credentials; docs/channels/"+c.Kind+".md has the steps there")
		}
	}
	step("serve", "runs it, and says how to open the console")
	for _, c := range plan.Channels {
		if c.Kind == "webhook" {
			step("send "+c.ID+` "What is Chat Gateway?"`, "writes to it, from another terminal")
		}
	}
	_ = table.Flush() // the file is written, whatever becomes of this
}

// welcome says how to use a gateway that has just started. Only a terminal gets a link that signs in,
// since any other output may end in a log.
func welcome(cmd *cobra.Command, log *slog.Logger, gateway *app.App, cfg *config.Config, path string) {
	if !atTerminal() {
		log.Info("`gateway link` prints a link that signs you in to the console", "console", cfg.PublicURL+"/console")
		return
	}
	say(cmd, "\nChat Gateway is running. Ctrl-C stops it.")
	for _, id := range slices.Sorted(maps.Keys(cfg.Channels)) {
		describeChannel(cmd, cfg, id, nil)
	}
	if owner := firstOwner(cfg); owner != "" {
		say(cmd, "\nOpen the console as %s:\n  %s", owner, gateway.SignInLink(owner))
		say(cmd, "That link works once. `gateway link%s` prints another.\n", configFlag(path))
	} else {
		say(cmd, "\nThe console is at %s/console. To administer there, give an operator a token and the role owner.\n",
			cfg.PublicURL)
	}
}

func firstOwner(cfg *config.Config) (first string) {
	for _, id := range slices.Sorted(maps.Keys(cfg.Operators)) {
		if o := cfg.Operators[id]; o.Token != "" && slices.Contains(o.Roles, auth.RoleOwner) {
			first = cmp.Or(first, id)
		}
	}
	return first
}
