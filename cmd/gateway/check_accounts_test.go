//go:build unix

package main

import (
	"net/http"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
)

func TestCheckAndLinkKnowTheStoredOperators(t *testing.T) {
	const site = "channels:\n  site: {kind: widget, assign_to: sales}\n"
	g := apptest.StartOn(t, dbtest.SQLite(t), site)
	g.Post("/v1/operators", `{"id": "ann"}`).Expect(http.StatusCreated)
	f := newFolder(t, "")
	configure := func(more string) {
		f.write(usualConfig, site+"database: "+g.Database+"\n"+more)
	}
	configure("operators:\n  ann: {token: " + apptest.OwnerToken + "}\n")
	f.expect(0, "The stored operator ann is also configured", "check")
	f.expect(0, "None of its operators has the role in assign_to", "check")
	f.expect(0, "/console#invitation=", "link", "--url", g.URL, "--invite", "ann")
	configure("oidc: {issuer: 'http://id.example.com', client_id: a, client_secret: b}\n")
	f.expect(1, "must start with https://", "check")
}
