package a2a

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/agents"
)

// The states in which a task needs no more waiting for, as 0.3 spells them.
const (
	completed     = "completed"
	inputRequired = "input-required"
	authRequired  = "auth-required"
	failed        = "failed"
	canceled      = "canceled"
	rejected      = "rejected"
)

const maxArtifacts = 100

// work is what an agent has told of one message's task so far.
type work struct {
	show func(string)
	// before is what the conversation's last answer left.
	before        memory
	context, task string
	state         string
	// stamp tells one status from the next.
	stamp string
	// remark is the latest status's message, or the whole answer of an agent without tasks.
	remark    *piece
	artifacts []*piece
}

func (w *work) settled() bool {
	return slices.Contains([]string{completed, inputRequired, authRequired, failed, canceled, rejected}, w.state)
}

func (w *work) running() bool { return w.task != "" && !w.settled() }

func (w *work) tooLong() bool {
	size := 0
	for _, artifact := range w.artifacts {
		size += artifact.text.Len()
	}
	return size > agents.MaxReplyBytes || len(w.artifacts) > maxArtifacts
}

// add takes one result. Version 1.0 wraps it in its kind's name, and 0.3 does not; its fields tell the kind in both.
func (w *work) add(result gjson.Result) error {
	for _, wrapper := range []string{"task", "message", "statusUpdate", "artifactUpdate"} {
		if inner := result.Get(wrapper); inner.IsObject() {
			result = inner
			break
		}
	}
	w.context = cmp.Or(result.Get("contextId").Str, w.context)
	switch status := result.Get("status"); {
	case result.Get("parts").Exists():
		w.remark, w.state = pieceOf(result), completed
	case result.Get("artifact").Exists():
		w.task = cmp.Or(result.Get("taskId").Str, w.task)
		w.addArtifact(result.Get("artifact"), result.Get("append").Bool())
	case status.Exists() && result.Get("taskId").Exists():
		w.task = result.Get("taskId").Str
		w.setStatus(status)
	case status.Exists():
		w.addTask(result)
	default:
		return agents.Fail("the answer is not one of A2A; check the address in the agent's card")
	}
	if w.tooLong() {
		return agents.TooLong(name)
	}
	return nil
}

// addTask takes a whole task. One that goes on may still show the question that the party has just answered.
func (w *work) addTask(task gjson.Result) {
	w.task = task.Get("id").Str
	for _, artifact := range task.Get("artifacts").Array() {
		if w.addArtifact(artifact, false); w.tooLong() {
			return
		}
	}
	w.setStatus(task.Get("status"))
	if w.task == w.before.Task && w.state == inputRequired && w.stamp == w.before.Stamp {
		w.state = "working"
	}
}

func (w *work) setStatus(status gjson.Result) {
	state := strings.TrimPrefix(status.Get("state").Str, "TASK_STATE_")
	w.state = strings.ReplaceAll(strings.ToLower(state), "_", "-")
	w.stamp = agents.Digest(status.Get("message.messageId").Str, status.Get("timestamp").Str)
	w.remark = pieceOf(status.Get("message"))
}

func (w *work) addArtifact(artifact gjson.Result, appends bool) {
	id := artifact.Get("artifactId").Str
	i := slices.IndexFunc(w.artifacts, func(p *piece) bool { return p.id == id })
	if i < 0 {
		i, w.artifacts = len(w.artifacts), append(w.artifacts, &piece{id: id})
	} else if !appends {
		w.artifacts[i] = &piece{id: id}
	}
	w.artifacts[i].add(artifact, "")
	if appends || !w.wasSent(w.artifacts[i]) {
		w.show(w.artifacts[i].text.String())
	}
}

func (w *work) wasSent(artifact *piece) bool {
	return w.task == w.before.Task && slices.Contains(w.before.Sent, artifact.digest())
}
