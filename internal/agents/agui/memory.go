package agui

import (
	"encoding/json"

	"chatgateway/internal/agents"
)

// memory is what lasts from one run to the next, as the conversation's state.
type memory struct {
	// Answers has the agent's own ids of its latest answers. One that keeps the thread would take others for new.
	Answers []answerID `json:"agui_answers,omitempty"`
	// Calls are those of the last run that have no result yet.
	Calls []*toolCall `json:"agui_calls,omitempty"`
	// Questions are the last run's interrupts, and Asked is the party whom they are put to.
	Questions []question `json:"agui_questions,omitempty"`
	Asked     string     `json:"agui_asked,omitempty"`
}

type answerID struct {
	Digest string `json:"text"`
	ID     string `json:"id"`
}

func memoryOf(state string) (m memory) {
	_ = json.Unmarshal([]byte(state), &m) // another kind's state is none of ours
	return m
}

// after returns the answer that gives a reply and keeps the memory.
func (m memory) after(reply agents.Reply, turn agents.Turn) (agents.Answer, error) {
	m.Answers = m.Answers[max(0, len(m.Answers)-historyMessages):]
	m.Asked = turn.Messages[len(turn.Messages)-1].Author.ID
	encoded, err := json.Marshal(m)
	if len(encoded) > agents.MaxState {
		const reason = name + " waits for input on a call that is too large to keep"
		reply = agents.Reply{Handoff: &agents.HandoffRequest{Reason: reason}}
		encoded, err = json.Marshal(memory{})
	}
	reply.State = new(string(encoded))
	return agents.Answer{Reply: reply}, err
}
