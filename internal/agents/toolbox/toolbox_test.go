package toolbox

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
)

func TestNoPartOfAnAddressThatMayBeAKeyIsRepeated(t *testing.T) {
	s := Server{URL: "https://me:the-password@shop.example/invoices/0123456789abcdef?key=the%2Bquery"}
	got := s.withoutSecrets("the-password /invoices/0123456789abcdef?key=the%2Bquery the+query")
	if want := "[secret] /invoices/[secret]?key=[secret] [secret]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAServerThatHangsHoldsUpNoOther(t *testing.T) {
	shop := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	shop.AddTool(&mcp.Tool{Name: "status", InputSchema: map[string]string{"type": "object"}}, nil)
	mux, ended := http.NewServeMux(), make(chan struct{})
	mux.Handle("/shop", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return shop }, nil))
	mux.HandleFunc("/hangs", func(http.ResponseWriter, *http.Request) { <-ended })
	server := httptest.NewServer(mux)
	defer server.Close()
	defer close(ended)

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	box := Servers{
		"a": {URL: channels.Secret(server.URL + "/hangs"), Tools: []string{"refund"}},
		"b": {URL: channels.Secret(server.URL + "/shop"), Tools: []string{"status"}},
	}.Open(ctx, httpcall.NewClient())
	defer box.Close()
	if len(box.Tools) != 1 || len(box.Remarks) != 1 {
		t.Errorf("got the tools %+v and the remarks %q", box.Tools, box.Remarks)
	}
}
