package config

import (
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/operator/notify"
)

const defaultAlertRetention = 90 * 24 * time.Hour

type signedTargetKeys struct {
	Secret channels.Secret `yaml:"secret"`
}

type ntfyKeys struct {
	Token channels.Secret `yaml:"token" validate:"header_value"`
}

func (b *builder) notifyTarget(_ string, n *node, path string) *notify.Target {
	kind, ok := b.kind(n, path, notify.Kinds())
	if !ok {
		return nil
	}
	target := new(notify.DefaultTarget())
	switch kind {
	case notify.Webhook:
		var s signedTargetKeys
		b.section(n, path, target, &s)
		target.Scheme = b.signingScheme(n, path, s.Secret)
	case notify.Ntfy:
		var s ntfyKeys
		b.section(n, path, target, &s)
		target.Token = s.Token
	default:
		b.section(n, path, target)
	}
	b.checkURL(n, path, target.URL)
	// It may be a stored operator's, so only the running gateway can tell whether it is anyone's.
	if target.Operator != "" && !auth.IsID(target.Operator) {
		b.faultAt(n, path, "operator", "must be an operator's id: "+auth.IDRule)
	}
	return target
}
