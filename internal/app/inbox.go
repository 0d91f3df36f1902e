package app

import (
	"context"

	"chatgateway/internal/httpapi"
)

func (w *wiring) inbox() httpapi.Inbox { return httpapi.Inbox{} }

// inboxWork starts the inbox's background loops. alone runs each on one gateway at a time.
func (w *wiring) inboxWork(alone func(name string, run func(context.Context))) {}
