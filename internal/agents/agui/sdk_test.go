package agui_test

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	. "chatgateway/internal/testkit/agentstest"
	"chatgateway/internal/testkit/need"
)

func startSDKAgent(t *testing.T) agents.Caller {
	if _, err := os.Stat("../../../node_modules/@ag-ui/encoder"); err != nil {
		need.Missing(t, "no AG-UI packages (run npm ci at the project's root)")
	}
	node := exec.CommandContext(t.Context(), "node", "testdata/agent.mjs")
	node.Stderr = t.Output()
	out, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		need.Missing(t, "no node: "+err.Error())
	}
	t.Cleanup(func() { _ = node.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return connect(t, strings.TrimSpace(address))
}

// next is the turn in which the party answers a reply.
func next(turn agents.Turn, reply agents.Reply, text string) agents.Turn {
	turn.History = slices.Concat(turn.History, turn.Messages)
	for _, m := range reply.Messages {
		turn.History = append(turn.History, Said(channels.RoleAgent, m.Text))
	}
	turn.Messages, turn.State = Turn(text).Messages, *reply.State
	turn.Messages[0].Seq = int64(len(turn.History) + 1)
	return turn
}

func TestAnAgentOnTheProtocolsOwnSDK(t *testing.T) {
	caller := startSDKAgent(t)
	t.Run("only its answer shows", func(t *testing.T) {
		turn, shown := Previewed()
		Expect(t, caller, turn, Says(Answer))
		if !slices.Equal(*shown, []string{"It ships ", Answer}) {
			t.Errorf("the previews are %q", *shown)
		}
	})
	t.Run("it gets files", func(t *testing.T) { Expect(t, caller, WithFiles(), Says("text,image,document")) })
	t.Run("it requests a person", func(t *testing.T) {
		reply, _ := Expect(t, caller, Turn("person"), Outcome{Texts: []string{"One moment."}, Handoff: true})
		if reply.Handoff.Reason != "fraud" {
			t.Errorf("the reason is %q", reply.Handoff.Reason)
		}
	})
	t.Run("it offers choices, and knows the thread again", func(t *testing.T) {
		reply, _ := Expect(t, caller, Turn("sizes"), Says("Which size?"))
		if choices := reply.Messages[0].Choices; len(choices) != 2 || choices[1].Label != "M" {
			t.Errorf("the choices are %+v", choices)
		}
		const thread = "user conv_1-1, assistant own, assistant c2-call, tool c2, user conv_1-3"
		Expect(t, caller, next(Turn("sizes"), reply, "M"), Says(thread))
	})
	t.Run("its interrupts are put to the party one by one", func(t *testing.T) {
		first, _ := Expect(t, caller, Turn("refund"), Says("Refund it?"))
		turn := next(Turn("refund"), first, "No")
		turn.Messages[0].Choice = &channels.Press{ID: first.Messages[0].Choices[1].ID}
		second, _ := Expect(t, caller, turn, Says("To which account?"))
		const resumed = `[["i1","resolved",{"approved":false}],["i2","resolved","Mine"]]`
		last := next(turn, second, "Mine")
		done, _ := Expect(t, caller, last, Says(resumed))
		Expect(t, caller, next(last, done, "When?"), Says(Answer))
	})
	t.Run("nothing else approves", func(t *testing.T) {
		asked, _ := Expect(t, caller, Turn("refund"), Says("Refund it?"))
		for _, change := range []func(*agents.Turn){
			func(turn *agents.Turn) { turn.Messages[0].Text = "Yes, but what does it cost?" },
			func(turn *agents.Turn) { turn.Messages[0].Author.ID = "mallory" },
			func(turn *agents.Turn) { turn.Messages[0].Choice = &channels.Press{ID: "of-an-older-question"} },
			func(turn *agents.Turn) { turn.Messages = append(turn.Messages, Turn("Wait, no").Messages...) },
			func(turn *agents.Turn) { turn.History = append(turn.History, Said(channels.RoleOperator, "All well?")) },
			func(turn *agents.Turn) { turn.History[1].Seq = turn.Messages[0].Seq + 1 }, // written before the question
		} {
			turn := next(Turn("refund"), asked, "Yes")
			change(&turn)
			Expect(t, caller, turn, Says(`[["i1","cancelled",null],["i2","cancelled",null]]`))
		}
	})
	t.Run("a form needs a person", func(t *testing.T) { Expect(t, caller, Turn("form"), Outcome{Handoff: true}) })
}
