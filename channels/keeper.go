package channels

import "context"

// Keeper is an adapter with something to look after among its host's values, such as a rotating refresh token.
// Those are in backups, and in no answer of the API, log or export.
// `gateway check` gives it a host too, with only Values and Save.
type Keeper interface {
	Hosted
	// Tend is called by one gateway at a time, at its start and every minute, also on a suspended channel.
	Tend(ctx context.Context) error
}
