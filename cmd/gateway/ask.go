package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chatgateway/internal/agents"
	"chatgateway/internal/app"
	"chatgateway/internal/config"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/turns"
)

func askCommand(source *configSource) *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use: "ask QUESTION", Short: "Show the passages that a question finds, and the agent's answer",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := source.loadQuietly()
			if err != nil {
				return err
			}
			agent, err := agentToAsk(cfg, id)
			if err != nil {
				return err
			}
			turn, err := trialTurn(cmd, cfg, agent, strings.Join(args, " "))
			if err != nil {
				return err
			}
			showPassages(cmd, turn.Passages)
			return showAnswer(cmd, agent, turn)
		},
	}
	cmd.Flags().StringVar(&id, "agent", "", "the agent to ask (default: the only one, or the only one with knowledge)")
	return cmd
}

func agentToAsk(cfg *config.Config, id string) (*agents.Agent, error) {
	ids := slices.Sorted(maps.Keys(cfg.Agents))
	knowing := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return len(cfg.Agents[id].Knowledge) == 0 })
	switch {
	case id != "":
		return lookUp("agent", id, cfg.Agents)
	case len(knowing) == 1:
		return cfg.Agents[knowing[0]], nil
	case len(ids) == 1:
		return cfg.Agents[ids[0]], nil
	case len(ids) == 0:
		return nil, errors.New("the configuration has no agent; add one under agents")
	default:
		return nil, fmt.Errorf("say which agent with --agent: %s", strings.Join(ids, ", "))
	}
}

// trialTurn returns a turn of no conversation, with passages if the agent has knowledge.
func trialTurn(cmd *cobra.Command, cfg *config.Config, agent *agents.Agent, text string) (turn agents.Turn, err error) {
	if len(agent.Knowledge) == 0 {
		return agents.TrialTurn(text, time.Now(), agent.Timeout), nil
	}
	err = withOnlooker(cmd, cfg, func(look app.Onlooker) error {
		err := loadKnowledge(cmd, look, agent.Knowledge)
		turn = turns.WithPassages(cmd.Context(), look.Knowledge, agent, agents.TrialTurn(text, time.Now(), agent.Timeout))
		return err
	})
	return turn, err
}

func showPassages(cmd *cobra.Command, passages []agents.Passage) {
	const excerpt = 160
	if passages != nil && len(passages) == 0 {
		say(cmd, "No passage fits.\n")
	}
	for i, p := range passages {
		say(cmd, "%d. %s (%.1f)", i+1, printableLine(p.Source().Title), p.Score)
		say(cmd, "   %s\n   %s\n", printableLine(cmp.Or(p.URL, p.Path)), payload.Clip(printableLine(p.Text), excerpt))
	}
}

func showAnswer(cmd *cobra.Command, agent *agents.Agent, turn agents.Turn) error {
	if agent.Caller == nil {
		say(cmd, "The agent %s pulls its turns, so it cannot be asked from here.", agent.ID)
		return nil
	}
	answer, took, err := timeCall(cmd.Context(), agent, turn)
	if err != nil {
		return err
	}
	say(cmd, "The answer of %s, after %v:", agent.ID, took)
	for _, m := range answer.Reply.Messages {
		if m.Note {
			say(cmd, "\nFor operators only:")
		}
		say(cmd, "\n%s", printable(m.Text))
		for _, source := range m.Sources {
			say(cmd, "\nSource: %s", printableLine(source.Title+" "+source.URL))
		}
	}
	switch {
	case answer.Later:
		say(cmd, "\nIt took the turn to reply later, which a trial turn cannot be.")
	case answer.Reply.Handoff != nil:
		say(cmd, "\nIt requests a person: %s", printableLine(answer.Reply.Handoff.Reason))
	case len(answer.Reply.Messages) == 0:
		say(cmd, "\nIt stays silent.")
	}
	return nil
}
