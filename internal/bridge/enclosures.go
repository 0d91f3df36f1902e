package bridge

import (
	"slices"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/work"
)

const (
	// maxListed bounds the files of one message that a thread gets, each of which takes a send.
	maxListed = 10
	// maxEarlierFiles bounds those from before the thread began.
	maxEarlierFiles = 5
)

// uploads returns the files that follow a batch's text.
func uploads(r *ledger.Report) []ledger.File {
	earlier := filesOf(r.Earlier)
	return slices.Concat(earlier[max(0, len(earlier)-maxEarlierFiles):], filesOf(r.News))
}

// filesOf leaves out the original of a mail, whose text is shown.
func filesOf(entries []ledger.Entry) (files []ledger.File) {
	for _, e := range entries {
		for _, file := range e.Facts.Attachments[:min(len(e.Facts.Attachments), maxListed)] {
			if file.ID != "" && file.ContentType != "message/rfc822" {
				files = append(files, file)
			}
		}
	}
	return files
}

func choices(buttons []work.Button) (all []channels.Choice) {
	labels := map[work.Button]string{
		work.Approve:                  "Approve the draft",
		work.Withdraw:                 "Withdraw the draft",
		work.Button(handoff.Takeover): "Take over",
		work.Button(handoff.Handback): "Hand back",
		work.Button(handoff.Close):    "Close",
	}
	for _, button := range buttons {
		all = append(all, channels.Choice{ID: string(button), Label: labels[button]})
	}
	return all
}
