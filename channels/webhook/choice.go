package webhook

import (
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

// choiceIn returns the press in a body of the default shape. Other payloads
// have fields called choice too, so it must be an id and a seq, and no more.
func (a *adapter) choiceIn(body gjson.Result) *channels.Press {
	if a.Paths != (Paths{}) || a.Verifier == verifierGitHub || a.Verifier == verifierStripe {
		return nil
	}
	fields := body.Get("choice").Map()
	id := scalar(fields["id"])
	seq, err := strconv.ParseInt(scalar(fields["seq"]), 10, 64)
	if len(fields) != 2 || id == "" || err != nil || seq < 1 {
		return nil
	}
	return &channels.Press{ID: id, Seq: seq}
}

// hasOwnFields reports whether a body says more than the default shape does, which then is its text.
func hasOwnFields(body gjson.Result) bool {
	usual := []string{"id", "conversation", "text", "title", "url", "party", "metadata", "choice"}
	for name := range body.Map() {
		if !slices.Contains(usual, name) {
			return true
		}
	}
	return false
}
