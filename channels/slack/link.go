package slack

import "strings"

// link returns the address of a message's thread, which Slack leads on to the reader's workspace.
// A DM has none that an operator could open.
func (m message) link() string {
	if m.direct {
		return ""
	}
	return "https://slack.com/archives/" + m.room + "/p" + strings.ReplaceAll(m.route().Thread, ".", "")
}
