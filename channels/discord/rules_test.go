package discord

import (
	"testing"

	"chatgateway/channels"
)

func TestARoleMakesNoStaffOfAReadOnlyOperator(t *testing.T) {
	env := channels.Env{ReadOnly: func(account string) bool { return account == "7" }}
	r, moderator := newRules(Settings{OperatorRoles: []string{"1"}}, env.Staff()), &member{Roles: []snowflake{"1"}}
	if r.operator(user{ID: "7"}, moderator) != nil || r.operator(user{ID: "8"}, moderator) == nil {
		t.Error("the role must count for all but the read-only operator")
	}
}
