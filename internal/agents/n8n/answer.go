package n8n

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/agents"
	"chatgateway/internal/lib/payload"
)

// maxRuns bounds the node runs of one stream.
const maxRuns = 1000

// read returns the text of an answer: one document, or a stream of chunks.
func read(body *agents.Body, show func(string)) (string, error) {
	s := stream{show: show}
	for document, err := range body.Documents() {
		if err != nil {
			return "", err
		}
		if text, found := output(document); found && len(s.runs) == 0 {
			return text, nil
		}
		if !document.Get("type").Exists() && len(s.runs) == 0 {
			return "", noOutput(document)
		}
		if err := s.add(document); err != nil {
			return "", err
		}
	}
	if s.failed {
		return "", agents.Fail("the n8n workflow failed while it answered; its list of executions says why")
	}
	var texts []string
	for _, run := range s.runs {
		if run.open {
			return "", body.BrokeOff()
		}
		texts = append(texts, run.output())
	}
	return paragraphs(texts), nil
}

// output finds the text of an item, or of each item of an array.
func output(document gjson.Result) (text string, found bool) {
	var texts []string
	for _, item := range document.Array() {
		for _, field := range []string{"output", "text"} {
			value := item.Get(field)
			found = found || value.Type == gjson.String
			if value.Str != "" {
				texts = append(texts, value.Str)
				break
			}
		}
	}
	return paragraphs(texts), found
}

func paragraphs(texts []string) string {
	isBlank := func(text string) bool { return strings.TrimSpace(text) == "" }
	return strings.Join(slices.DeleteFunc(texts, isBlank), "\n\n")
}

func noOutput(document gjson.Result) *agents.Failure {
	if document.Get("executionStarted").Bool() || document.Get("message").Str == "Workflow was started" {
		// Another attempt would only run the workflow again.
		const reason = "n8n started the workflow without waiting for its answer; " +
			`set the trigger's response mode to "When Last Node Finishes", or to streaming if an AI Agent node answers`
		return &agents.Failure{Permanent: true, Reason: reason}
	}
	return agents.Fail(`the answer of n8n has no text under "output" or "text"; ` +
		`have the workflow's last node set one of them`)
}

// stream gathers chunks by the node run that sent them, since runs may interleave.
type stream struct {
	// show previews the run that wrote last.
	show func(string)
	runs []*run
	size int
	// failed says that a node reported an error, and that no answer has gone on since.
	// A failed tool reports one too, and its agent then answers.
	failed bool
}

type run struct {
	node, index string
	open        bool
	text        strings.Builder
}

func (s *stream) add(chunk gjson.Result) error {
	switch kind := chunk.Get("type").Str; kind {
	case "error":
		s.failed = true
		s.dropOpenRuns(chunk.Get("metadata.nodeId").String())
	case "begin", "item", "end":
		r, content := s.run(chunk.Get("metadata")), chunk.Get("content").Str
		r.open = kind != "end"
		r.text.WriteString(content)
		if strings.TrimSpace(content) != "" || kind == "end" && r.text.Len() > 0 {
			s.failed = false
		}
		if content != "" {
			s.show(r.text.String())
		}
		s.size += len(content)
		if s.size > agents.MaxReplyBytes || len(s.runs) > maxRuns {
			return agents.TooLong(name)
		}
	}
	return nil
}

// dropOpenRuns forgets the half answer of a node that failed. An error that names no node is every node's.
func (s *stream) dropOpenRuns(node string) {
	s.runs = slices.DeleteFunc(s.runs, func(r *run) bool { return r.open && (r.node == node || node == "") })
}

// run returns the open run that a chunk belongs to, or else a new one.
func (s *stream) run(metadata gjson.Result) *run {
	node, index := metadata.Get("nodeId").String(), metadata.Get("runIndex").String()
	for _, r := range slices.Backward(s.runs) {
		if r.node == node && r.index == index && r.open {
			return r
		}
	}
	s.runs = append(s.runs, &run{node: node, index: index})
	return s.runs[len(s.runs)-1]
}

// output unwraps the whole item that a Respond to Webhook node streams as JSON.
func (r *run) output() string {
	document, _ := payload.JSON(r.text.String())
	if text, found := output(document); found {
		return text
	}
	return r.text.String()
}
