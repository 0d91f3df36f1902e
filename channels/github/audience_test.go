package github

import (
	"testing"

	"chatgateway/channels"
)

func TestStandingMakesNoStaffOfAReadOnlyOperator(t *testing.T) {
	env := channels.Env{ReadOnly: func(account string) bool { return account == "7" }}
	a := audience{staff: []string{memberAssociation}, operators: env.Staff()}
	for author, want := range map[user]bool{{id: 7, login: "auditor"}: false, {id: 8, login: "colleague"}: true} {
		shown := a.operator(post{author: author, association: memberAssociation}) != nil
		hidden := a.mayBeHiddenStaff(thread{}, post{author: author})
		if shown != want || hidden != want {
			t.Errorf("%s as a member: %v, and as a private one: %v", author.login, shown, hidden)
		}
	}
}
