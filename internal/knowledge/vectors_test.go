package knowledge_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/sqlstore"
)

// model knows three subjects, each by two words. As llama.cpp does, it answers 500 to a text that is too long.
type model struct {
	settings knowledge.Embeddings
	away     atomic.Bool
	// passages counts the texts that it has embedded which begin with "Page".
	passages atomic.Int64
}

func newModel(t *testing.T) *model {
	m := &model{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&asked)
		refused := slices.ContainsFunc(asked.Input, func(text string) bool { return text == "" || len(text) > 700 })
		if m.away.Load() || refused || r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer key" {
			http.Error(w, "no good, Bearer key", http.StatusInternalServerError)
			return
		}
		var data []map[string]any
		for i, text := range slices.Backward(asked.Input) {
			vector := []float64{3}
			for _, words := range [][2]string{{"refund", "money"}, {"parcel", "package"}, {"invoice", "bill"}} {
				vector = append(vector, 9*float64(min(1, strings.Count(text, words[0])+strings.Count(text, words[1]))))
			}
			if data = append(data, map[string]any{"index": i, "embedding": vector}); strings.HasPrefix(text, "Page") {
				m.passages.Add(1)
			}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	t.Cleanup(server.Close)
	m.settings = knowledge.Embeddings{URL: channels.Secret(server.URL + "/v1"), Model: "m", APIKey: "key"}
	return m
}

func TestEmbeddingsFindOtherWordsAreStoredAndGiveWayToWords(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		db, m := dbtest.Open(t, database, sqlstore.Options{}), newModel(t)
		folder := write(t, t.TempDir(), files{
			"a.md": "# Page A\nA refund takes a week.", "b.md": "# Page B\nA parcel " + strings.Repeat("goes far ", 100),
		})
		settings := knowledge.Settings{Folder: folder, Paths: []string{"."}, Embeddings: m.settings}
		b := loaded(t, db, settings)
		if best(t, b, "my money back").Path != "a.md" || best(t, b, "my package").Path != "b.md" ||
			best(t, b, "rice").Path != "" {
			t.Errorf("meaning finds the wrong things: %+v", b.Status().Embeddings)
		}

		write(t, folder, files{"a.md": "# Page A\nA refund takes two weeks."})
		b = running(t, db, settings)
		lesson := knowledge.Lesson{Question: "Where is my invoice?", Answer: "In your account."}
		need.Value(b.Teach(t.Context(), "lead", lesson))
		apptest.Until(t, "a taught answer has its vector", func() bool { return best(t, b, "the bill").Taught })
		apptest.Until(t, "the passages have theirs", func() bool { return best(t, b, "money").Path == "a.md" })
		if n := m.passages.Load(); n != 3 {
			t.Errorf("%d passages were embedded, want the two and the one that changed", n)
		}

		m.away.Store(true)
		if best(t, b, "refund").Path != "a.md" || best(t, b, "money").Path != "" {
			t.Error("it did not go by words")
		}
		if failure := b.Status().Embeddings.Error; !strings.Contains(failure, "500") || strings.Contains(failure, "Bearer") {
			t.Errorf("the error is %q", failure)
		}
	})
}
