package ledger

import "chatgateway/channels"

// RefuseBanned is what a party hears when [Banned] holds.
func RefuseBanned() *channels.Refusal {
	return channels.Refuse(channels.Banned, "an operator has banned this conversation or its author, and only an operator can lift that")
}

// RefuseSuspended is what a party hears from a suspended channel.
func RefuseSuspended() *channels.Refusal {
	return channels.Refuse(channels.Suspended, "the channel is suspended; its owner must set suspended to false")
}
