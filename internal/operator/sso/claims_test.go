package sso

import (
	"encoding/json"
	"testing"
)

func TestAnEmailCountsOnlyIfItsProviderAnswersForIt(t *testing.T) {
	const other = "https://id.example.com"
	for _, c := range []struct {
		issuer, said string
		counts       bool
	}{
		{other, `{"email": "a@example.com"}`, false},
		{other, `{"email": "a@example.com", "email_verified": "false"}`, false},
		{other, `{"email": "a@example.com", "email_verified": "true"}`, true},
		{other, `{"email": "a@example.com", "xms_edov": true}`, true},
		{googleIssuer, `{"email": "a@example.com", "email_verified": true}`, false},
		{googleIssuer, `{"email": "a@example.com", "email_verified": true, "hd": "example.com"}`, true},
		{googleIssuer, `{"email": "a@gmail.com", "email_verified": true}`, true},
	} {
		var said claims
		if err := json.Unmarshal([]byte(c.said), &said); err != nil || (said.verifiedEmail(c.issuer) != "") != c.counts {
			t.Errorf("%s from %s: want %v; %v", c.said, c.issuer, c.counts, err)
		}
	}
	if (claims{Subject: "a", Nonce: "n", AuthorizedParty: "theirs"}).check("ours", "n") == nil {
		t.Error("a token for another client was taken")
	}
	if (claims{Subject: "a"}).with(claims{Subject: "b", Email: "b@example.com"}).Email != "" {
		t.Error("another subject's email was taken")
	}
}
