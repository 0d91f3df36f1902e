package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"chatgateway/internal/agents"
	"chatgateway/internal/config"
)

const trialGreeting = "Hello! What can you help me with?"

func tryAgent(cmd *cobra.Command, cfg *config.Config, id, text string) error {
	agent, err := lookUp("agent", id, cfg.Agents)
	if err != nil {
		return err
	}
	if agent.Caller == nil {
		say(cmd, "The agent %s pulls its turns from %s/v1/agent/claim, so there is nothing to call. "+
			"`gateway send` queues one for it.", id, cfg.PublicURL)
		return nil
	}
	turn, err := trialTurn(cmd, cfg, agent, text)
	if err != nil {
		return err
	}
	answer, took, err := timeCall(cmd.Context(), agent, turn)
	if err != nil {
		return err
	}
	say(cmd, "The agent %s answered in %v.", id, took)
	describeAnswer(cmd, answer)
	answeredPlainly := answer.Reply.Handoff == nil && len(answer.Reply.Messages) > 0
	if agent.Kind == "openai" && text == trialGreeting && !answeredPlainly {
		say(cmd, "A greeting should get a plain answer. If the model calls tools too readily, set tools: false.")
	}
	return nil
}

func timeCall(ctx context.Context, agent *agents.Agent, turn agents.Turn) (agents.Answer, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, agent.Timeout)
	defer cancel()
	began := time.Now()
	answer, err := agent.Caller.Call(ctx, turn)
	if err != nil {
		return answer, 0, fmt.Errorf("the agent %s does not work: %w", agent.ID, err)
	}
	return answer, time.Since(began).Round(time.Millisecond), nil
}

func describeAnswer(cmd *cobra.Command, answer agents.Answer) {
	for _, remark := range answer.Remarks {
		say(cmd, "Note that %s.", remark)
	}
	spoke := false
	for _, m := range answer.Reply.Messages {
		if m.Note {
			say(cmd, "It noted, for operators only: %q", m.Text)
			continue
		}
		spoke = true
		say(cmd, "It said: %q", m.Text)
	}
	switch {
	case answer.Later:
		say(cmd, "It took the turn to reply later. A trial turn is not stored, so that call will be refused.")
	case answer.Reply.Handoff != nil:
		say(cmd, "It requested a person: %q", answer.Reply.Handoff.Reason)
	case !spoke:
		say(cmd, "It stayed silent.")
	}
	for _, field := range answer.Reply.UnknownFields {
		say(cmd, "Its reply has the unknown field %q, which is ignored; see docs/reference/agents.md.", field)
	}
}
