package agents

import (
	"chatgateway/internal/agents/modeltext"
	"chatgateway/internal/lib/payload"
)

// Showable returns as much of an unfinished text as is surely answer.
func Showable(text string) string {
	answer, _, _ := withoutMarkers(modeltext.Read(payload.Clean(text)).Answer)
	return answer
}
