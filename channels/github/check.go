package github

import (
	"context"
	"fmt"
	"slices"
)

// Check asks GitHub whose the credentials are. It posts nothing.
func (a *adapter) Check(ctx context.Context) ([]string, error) {
	if a.api == nil {
		return []string{"neither token nor app is set, so replies are recorded and not posted"}, nil
	}
	self, err := a.api.self(ctx)
	if err != nil {
		return nil, err
	}
	if a.api.app == nil {
		return []string{"the token works, and replies are posted as " + self.login}, nil
	}
	findings := []string{"the App's key works, and replies are posted as " + self.login + "[bot]"}
	// An App's permissions have the same names as the kinds of thread.
	for _, kind := range []threadKind{issues, pullRequests, discussions} {
		if slices.Contains(a.audience.threads, string(kind)) && self.permissions.Get(string(kind)).Str != "write" {
			findings = append(findings, fmt.Sprintf("the App may not write to %s, so replies there will fail; grant that on its settings page", kind))
		}
	}
	return findings, nil
}

// Check also tries to read each hook's deliveries.
func (c *catchingUp) Check(ctx context.Context) ([]string, error) {
	findings, err := c.adapter.Check(ctx)
	if err != nil {
		return nil, err
	}
	for _, hook := range c.hooks {
		if _, err := c.api.get(ctx, hook.scope(), hook.deliveriesPath()+"?per_page=1", needsWebhooks); err != nil {
			return findings, hook.blame(err)
		}
		findings = append(findings, "catch-up can read the deliveries of "+hook.name())
	}
	return findings, nil
}
