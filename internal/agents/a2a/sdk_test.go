package a2a_test

import (
	"context"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	sdklog "github.com/a2aproject/a2a-go/v2/log"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/a2a"
	. "chatgateway/internal/testkit/agentstest"
)

// shop is an agent on the protocol's own SDK. What it does depends on the last word that it gets.
type shop struct {
	heard     chan *a2asrv.ExecutorContext
	cancelled chan sdk.TaskID
}

func (s *shop) Execute(ctx context.Context, c *a2asrv.ExecutorContext) iter.Seq2[sdk.Event, error] {
	return func(yield func(sdk.Event, error) bool) {
		s.heard <- c
		status := func(state sdk.TaskState, text string) {
			said := sdk.NewMessageForTask(sdk.MessageRoleAgent, c, sdk.NewTextPart(text))
			yield(sdk.NewStatusUpdateEvent(c, state, said), nil)
		}
		words := strings.Fields(c.Message.Parts[0].Text())
		last := words[len(words)-1]
		if last == "hello" {
			yield(sdk.NewMessage(sdk.MessageRoleAgent, sdk.NewTextPart("Hello to you.")), nil)
			return
		}
		if c.StoredTask == nil {
			yield(sdk.NewSubmittedTask(c, c.Message), nil)
		}
		status(sdk.TaskStateWorking, "Looking it up…")
		switch last {
		case "refund":
			yield(sdk.NewArtifactEvent(c, sdk.NewTextPart("Refunds take a week.")), nil)
			status(sdk.TaskStateInputRequired, "Which order?")
		case "slowly":
			yield(sdk.NewArtifactEvent(c, sdk.NewTextPart("So far")), nil)
			<-ctx.Done()
		case "fail":
			status(sdk.TaskStateFailed, "Cannot do "+Question)
		case "login":
			status(sdk.TaskStateAuthRequired, "Sign in to the shop.")
		default:
			first := sdk.NewArtifactEvent(c, sdk.NewTextPart("It ships "), sdk.NewDataPart(map[string]any{"a": 1}))
			yield(first, nil)
			yield(sdk.NewArtifactUpdateEvent(c, first.Artifact.ID, sdk.NewTextPart("on Monday.")), nil)
			if len(c.Message.Parts) > 1 {
				yield(sdk.NewArtifactEvent(c, c.Message.Parts[1:]...), nil)
			}
			status(sdk.TaskStateCompleted, "Done")
		}
	}
}

func (s *shop) Cancel(_ context.Context, c *a2asrv.ExecutorContext) iter.Seq2[sdk.Event, error] {
	return func(yield func(sdk.Event, error) bool) {
		s.cancelled <- c.TaskID
		yield(sdk.NewStatusUpdateEvent(c, sdk.TaskStateCanceled, nil), nil)
	}
}

func startShop(t *testing.T, version sdk.ProtocolVersion, streams bool) (*shop, agents.Caller) {
	s, mux := &shop{make(chan *a2asrv.ExecutorContext, 20), make(chan sdk.TaskID, 1)}, http.NewServeMux()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Key {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r.WithContext(sdklog.AttachLogger(r.Context(), slog.New(slog.DiscardHandler))))
	}))
	t.Cleanup(server.Close)
	card := &sdk.AgentCard{Name: "Shop", Capabilities: sdk.AgentCapabilities{Streaming: streams}}
	card.SupportedInterfaces = []*sdk.AgentInterface{ // as a container names itself
		{URL: "http://0.0.0.0:9/rpc", ProtocolBinding: sdk.TransportProtocolJSONRPC, ProtocolVersion: version},
	}
	if handler := a2asrv.NewHandler(s); version == sdk.Version {
		mux.Handle("/rpc", a2asrv.NewJSONRPCHandler(handler))
		mux.Handle(a2asrv.WellKnownAgentCardPath, a2asrv.NewStaticAgentCardHandler(card))
	} else {
		mux.Handle("/rpc", a2av0.NewJSONRPCHandler(handler))
		mux.Handle(a2asrv.WellKnownAgentCardPath, a2asrv.NewAgentCardHandler(a2av0.NewStaticAgentCardProducer(card)))
	}
	caller, err := a2a.New(a2a.Settings{URL: channels.Secret(server.URL), APIKey: Key}, Env(t))
	if err != nil {
		t.Fatal(err)
	}
	return s, caller
}

func inEveryWay(t *testing.T, test func(*testing.T, *shop, agents.Caller)) {
	for _, version := range []sdk.ProtocolVersion{sdk.Version, a2av0.Version} {
		for way, streams := range map[string]bool{"streamed": true, "polled": false} {
			t.Run(string(version)+" "+way, func(t *testing.T) {
				t.Parallel()
				s, caller := startShop(t, version, streams)
				test(t, s, caller)
			})
		}
	}
}

func after(reply agents.Reply, text string) agents.Turn {
	turn := Turn(text)
	turn.State = *reply.State
	return turn
}

func TestOnlyTheAnswerIsSentAndFilesPassBothWays(t *testing.T) {
	inEveryWay(t, func(t *testing.T, s *shop, caller agents.Caller) {
		reply, _ := Expect(t, caller, WithFiles(), Says(Answer))
		files := reply.Messages[0].Attachments
		if len(files) != 2 || string(files[0].Data) != PNG || files[1].Name != "order.txt" {
			t.Errorf("the files came back as %+v", files)
		}
		if facts := (<-s.heard).Message.Metadata; facts["party_id"] != "ada" {
			t.Errorf("the agent got the facts %v", facts)
		}
		Expect(t, caller, Turn("hello"), Says("Hello to you."))
		Expect(t, caller, Turn("fail"), Outcome{Fails: "ended as failed"})
		Expect(t, caller, Turn("login"), Outcome{Handoff: true})
	})
}

func TestATaskThatNeedsInputGoesOnAndTheContextOutlastsIt(t *testing.T) {
	inEveryWay(t, func(t *testing.T, s *shop, caller agents.Caller) {
		asked, _ := Expect(t, caller, Turn("refund"), Says("Refunds take a week.\n\nWhich order?"))
		done, _ := Expect(t, caller, after(asked, "4711"), Says(Answer))
		Expect(t, caller, after(done, "Another"), Says(Answer))
		Expect(t, caller, after(asked, "To a task that has ended"), Says(Answer))
		first := <-s.heard
		for _, sameTask := range []bool{true, false, false} {
			if next := <-s.heard; next.ContextID != first.ContextID || (next.TaskID == first.TaskID) != sameTask {
				t.Errorf("%q came for %+v, after %+v", next.Message.Parts[0].Text(), next.TaskInfo(), first.TaskInfo())
			}
		}
		_, restarted := startShop(t, sdk.Version, true)
		Expect(t, restarted, after(asked, "To a task that is lost"), Says(Answer))
	})
}

func TestACancelledTurnCancelsItsTask(t *testing.T) {
	inEveryWay(t, func(t *testing.T, s *shop, caller agents.Caller) {
		ctx, takeOver := context.WithCancel(t.Context())
		defer takeOver()
		turn := Turn("slowly")
		turn.Gateway.Show = func(string) { takeOver() }
		if answer, err := caller.Call(ctx, turn); err == nil {
			t.Fatalf("answered %+v", answer)
		}
		if started, cancelled := <-s.heard, <-s.cancelled; started.TaskID != cancelled {
			t.Errorf("cancelled %s, not %s", cancelled, started.TaskID)
		}
	})
}
