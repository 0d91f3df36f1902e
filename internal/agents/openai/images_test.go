package openai_test

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/openai"
	. "chatgateway/internal/testkit/agentstest"
)

func withImages(s *openai.Settings) { s.Images = true }

const shownImages = `messages.#.content.#.image_url.url|@flatten`

func TestAModelSeesImagesAsDataOnlyIfAsked(t *testing.T) {
	server, followUp := OpenAI(t, fine), WithFiles()
	followUp.History = append(followUp.Messages, Said(channels.RoleAgent, "I see."))
	followUp.Messages = []agents.Message{Said(channels.RoleParty, "And the red line?")}
	Expect(t, connect(t, server.URL), WithFiles(), Says("Fine."))
	Expect(t, connect(t, server.URL, withImages), WithFiles(), Says("Fine."))
	Expect(t, connect(t, server.URL, withImages), followUp, Says("Fine."))
	picture := `["data:image/png;base64,` + base64.StdEncoding.EncodeToString([]byte(PNG)) + `"]`
	for i, want := range []string{"[]", picture, picture} {
		if got := server.Calls()[i].JSON.Get(shownImages).Raw; got != want {
			t.Errorf("call %d shows %s, want %s", i, got, want)
		}
	}
}

func TestOnlyTheNewestImagesThatFitAreShown(t *testing.T) {
	server, turn := OpenAI(t, fine), WithFiles()
	turn.Messages = slices.Repeat(turn.Messages, 7)
	for i := range turn.Messages {
		turn.Messages[i].Attachments = []agents.Attachment{{ID: strings.Repeat("f", i+1), ContentType: "image/png"}}
	}
	turn.Messages[6].Attachments[0].Size = 10<<20 + 1
	turn.Gateway.ReadFile = func(context.Context, agents.Attachment) ([]byte, func(), error) {
		return []byte(PNG), func() {}, nil
	}
	Expect(t, connect(t, server.URL, withImages), turn, Says("Fine."))
	sent := server.Calls()[0].JSON
	if len(sent.Get(shownImages).Array()) != 5 || strings.Count(sent.Raw, "you cannot see") != 2 {
		t.Errorf("got %s", sent.Get("messages.1"))
	}
}

func TestATurnGoesOnWithoutImagesThatAreRefused(t *testing.T) {
	for status, refusal := range map[int]string{
		400: `{"error": {"message": "Invalid content type. image_url is only supported by certain models."}}`,
		404: `{"error": {"message": "No endpoints found that support image input"}}`,
		413: "Request Entity Too Large",
		500: `{"error": {"message": "image input is not supported - hint: you may need to provide the mmproj"}}`,
	} {
		server := OpenAI(t, func(w http.ResponseWriter, c Call) {
			if strings.Contains(c.JSON.Raw, "image_url") {
				Respond(status, refusal)(w, c)
			} else {
				fine(w, c)
			}
		})
		Expect(t, connect(t, server.URL, withImages), WithFiles(), Says("Fine."))
		if last := server.Calls()[1].JSON; !strings.Contains(last.Get("messages.1.content").Str, "an image that you cannot") {
			t.Errorf("after %d the model is not told of it: %s", status, last.Get("messages.1"))
		}
	}
}

func TestTheTextIsPreviewedAsItComesAndARequestHasItsSummary(t *testing.T) {
	turn, shown := Previewed()
	request := call("1", "request_person", `{"reason": "a refund", "summary": "Order 7 came broken."}`)
	reasoning := Delta(`{"reasoning": "Hm."}`)
	server := OpenAI(t, Events(reasoning, Content("One "), Content("moment."), request, Finish("stop")))
	reply, _ := Expect(t, connect(t, server.URL), turn, Outcome{Texts: []string{"One moment."}, Handoff: true})
	if !slices.Equal(slices.Compact(*shown), []string{"One ", "One moment."}) ||
		reply.Handoff.Summary != "Order 7 came broken." {
		t.Errorf("it showed %q, and requested %+v", *shown, reply.Handoff)
	}
}
