package knowledge_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/knowledge"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/internal/tools/quiz"
	"chatgateway/sqlstore"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type files = map[string]string

func write(t *testing.T, folder string, all files) string {
	for name, text := range all {
		path := filepath.Join(folder, name)
		need.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		need.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return folder
}

func envOn(db *sqlstore.DB) knowledge.Env {
	log := slog.New(slog.DiscardHandler)
	return knowledge.Env{DB: db, Beside: db == nil, HTTP: httpcall.NewClient(), Log: log, Now: time.Now}
}

func baseOn(db *sqlstore.DB, s knowledge.Settings) *knowledge.Base {
	return knowledge.NewLibrary(map[string]*knowledge.Settings{"docs": &s}, envOn(db))["docs"]
}

func loaded(t *testing.T, db *sqlstore.DB, s knowledge.Settings) *knowledge.Base {
	b := baseOn(db, s)
	b.Load(t.Context())
	return b
}

func running(t *testing.T, db *sqlstore.DB, s knowledge.Settings) *knowledge.Base {
	b, ended := baseOn(db, s), make(chan struct{})
	go func() { defer close(ended); b.Run(t.Context(), func(context.Context, knowledge.Status) {}) }()
	t.Cleanup(func() { <-ended })
	awaitState(t, b, knowledge.Ready)
	return b
}

func awaitState(t *testing.T, b *knowledge.Base, state string) {
	t.Helper()
	apptest.Until(t, "the base is "+state, func() bool { return b.Status().State == state })
}

func best(t *testing.T, b *knowledge.Base, question string, context ...string) knowledge.Passage {
	found := b.Search(t.Context(), knowledge.Question{Text: question, Context: strings.Join(context, "")}, 5)
	return append(found, knowledge.Passage{})[0]
}

func shop() files {
	return files{
		"docs/install.md": "# Installing\n## Linux\nRun the script.\n## Windows\nOpen the installer.",
		"docs/logs.md":    "# Logs\n## Linux\nThey are in the journal.\n## Windows\nThey are in the Event Viewer.",
		"docs/retry.md":   "# Retries\nSet `max_attempts` to stop a job from being retried for ever.",
		"docs/limits.md":  "# Limits\nThe max size is 5 MB. Login attempts are counted, and the max is ten attempts.",
		"docs/ja.md":      "# 返品について\n商品の返品は三十日以内に受け付けます。",
		"docs/zh.md":      "# 发票\n您可以在订单页面下载电子发票。",
		"docs/ko.md":      "# 배송\n배송은 삼일 걸립니다.",
		"docs/ru.md":      "# Доставка\nПосылки доставляются курьером.",
	}
}

func TestQuestionsFindTheirPassageOrNothing(t *testing.T) {
	b := loaded(t, nil, knowledge.Settings{Folder: write(t, t.TempDir(), shop()), Paths: []string{"docs"}})
	for question, want := range map[string]string{
		"How is it installed on windows?": "docs/install.md Windows",
		"what does maxAttempts do":        "docs/retry.md ",
		"MAX_ATTEMPTS":                    "docs/retry.md ",
		"返品はできますか？":                       "docs/ja.md ",
		"怎么下载发票？":                         "docs/zh.md ",
		"배송":                              "docs/ko.md ",
		"Когда будет доставка посылки?":                                              "docs/ru.md ",
		"Hi, grandmother bought seven printers yesterday. Where are the Linux logs?": "docs/logs.md Linux",
		"What should max_attempts be on a slow night?":                               "docs/retry.md ",
		"How do I cook rice?":   " ",
		"Do you have LogStash?": " ",
		"the of and":            " ",
		`"); DROP TABLE *`:      " ",
	} {
		if got := best(t, b, question); got.Path+" "+got.Heading != want {
			t.Errorf("%q finds %+v, want %s", question, got, want)
		}
	}
	after := map[string]string{"Where are the logs?": "docs/logs.md", "How do I install?": "docs/install.md"}
	for before, want := range after {
		if got := best(t, b, "and on Windows?", before); got.Path != want || got.Heading != "Windows" {
			t.Errorf("after %q it finds %+v", before, got)
		}
	}
	if got := best(t, b, "and what about rice?", "Where are the logs?"); got.Path != "" {
		t.Errorf("a stray follow-up finds %+v", got)
	}
}

func TestAPathBecomesALink(t *testing.T) {
	folder := write(t, t.TempDir(), files{
		"docs/a b/index.md": "## One\nApples, see [pears](../pears.md#p).", "README.md": "Plums.",
	})
	const blob = "https://git.example/o/r/blob/main"
	for _, c := range []struct {
		base                 string
		ending               *string
		apples, pears, plums string
	}{
		{"https://d.example/docs", nil, "/a%20b/#one", "/pears#p", "/"},
		{"https://d.example", new(".html"), "/a%20b/#one", "/pears.html#p", "/"},
		{blob, nil, "/docs/a%20b/index.md#one", "/docs/pears.md#p", "/README.md"},
	} {
		s := knowledge.Settings{Folder: folder, Paths: []string{"docs", "README.md"}, BaseURL: c.base, LinkEnding: c.ending}
		b := loaded(t, nil, s)
		apples, plums := best(t, b, "apples"), best(t, b, "plums")
		if apples.URL != c.base+c.apples || !strings.Contains(apples.Text, c.base+c.pears) || plums.URL != c.base+c.plums {
			t.Errorf("under %s: %+v and %+v", c.base, apples, plums)
		}
	}
}

func TestALinkToARepositoryStartsAtItsCloneWhereverThatLies(t *testing.T) {
	const blob = "https://github.com/o/r/blob/main"
	root := write(t, t.TempDir(), files{"clone/.git/HEAD": "", "clone/site/docs/a.md": "Apples."})
	for folder, listed := range map[string]string{
		".": "clone/site/docs", "clone": "site/docs", "own": "../clone/site/docs", "far": root + "/clone/site/docs",
	} {
		for _, base := range []string{blob, blob + "/site/docs"} {
			s := knowledge.Settings{Folder: filepath.Join(root, folder), Paths: []string{listed}, BaseURL: base}
			if got := best(t, loaded(t, nil, s), "apples").URL; got != blob+"/site/docs/a.md" {
				t.Errorf("%s under %s leads to %s", listed, base, got)
			}
		}
	}
}

func TestHiddenFilesAndLinksOutStayOutAndTheUnreadableAreListed(t *testing.T) {
	folder := write(t, t.TempDir(), files{
		"docs/a.md": "Apples.", "docs/.b.md": "Secret.", "docs/.git/c.md": "Secret.", "d.md": "Secret.",
		"docs/node_modules/e.md": "Secret.", "docs/f.pdf": "No PDF.", "docs/g.docx": "Words.", "docs/h.png": "A picture.",
		"docs/..data/i.md": "Mounted.",
	})
	links := files{"out.md": "../d.md", "up": "..", "hidden.md": ".b.md", "i.md": "..data/i.md"}
	for link, target := range links {
		if err := os.Symlink(target, filepath.Join(folder, "docs", link)); err != nil {
			need.Missing(t, "no links can be made here")
		}
	}
	b := loaded(t, nil, knowledge.Settings{Folder: folder, Paths: []string{"docs", "docs/a.md", "missing"}})
	var skipped []string
	for _, s := range b.Status().Skipped {
		skipped = append(skipped, s.Path)
	}
	const want = "[docs/f.pdf docs/g.docx docs/hidden.md docs/out.md docs/up missing]"
	if s := b.Status(); s.State != knowledge.Ready || s.Documents != 2 || fmt.Sprint(skipped) != want {
		t.Errorf("%+v", s)
	}
	if found := best(t, b, "secret"); found.Path != "" {
		t.Errorf("it finds %+v", found)
	}
}

func TestAFileThatWasLeftOutIsReadAgainOnlyOnceItHasChanged(t *testing.T) {
	folder := write(t, t.TempDir(), files{"a.md": "Apples.", "b.md": "# Pears"})
	path := filepath.Join(folder, "b.md")
	written := need.Value(os.Stat(path)).ModTime()
	var bases []*knowledge.Base
	for _, listed := range []string{".", "b.md"} {
		bases = append(bases, loaded(t, nil, knowledge.Settings{Folder: folder, Paths: []string{listed}}))
	}
	write(t, folder, files{"b.md": "Pears!!"})
	for changes, at := range []time.Time{written, written.Add(time.Hour)} {
		need.NoError(t, os.Chtimes(path, at, at))
		for _, b := range bases {
			b.Load(t.Context())
			if s := b.Status(); s.SkippedCount != 1-changes {
				t.Errorf("modified at %v: %+v", at, s)
			}
		}
	}
}

func TestARefreshFollowsTheFilesAndKeepsTheLastGoodIndex(t *testing.T) {
	folder := write(t, t.TempDir(), files{"docs/a.md": "Apples."})
	db := dbtest.Open(t, dbtest.SQLite(t), sqlstore.Options{})
	b := running(t, db, knowledge.Settings{Folder: folder, Paths: []string{"docs"}, Refresh: 5 * time.Millisecond})
	write(t, folder, files{"docs/a.md": "Fine pears."})
	apptest.Until(t, "the change is read", func() bool { return best(t, b, "pears").Path != "" })
	need.NoError(t, os.Rename(filepath.Join(folder, "docs"), filepath.Join(folder, "away")))
	awaitState(t, b, knowledge.Failed)
	if best(t, b, "pears").Path == "" || strings.Contains(b.Status().Error, folder) {
		t.Errorf("%+v", b.Status())
	}
	need.NoError(t, os.Rename(filepath.Join(folder, "away"), filepath.Join(folder, "docs")))
	awaitState(t, b, knowledge.Ready)
}

func TestWordsAloneFindTheAWSGuidesPagesAndKnowStrayQuestions(t *testing.T) {
	need.FullRun(t)
	t.Parallel()
	corpus, folder := os.Getenv("GATEWAY_CORPUS"), t.TempDir()
	if corpus == "" {
		need.Missing(t, "GATEWAY_CORPUS is not set")
	}
	need.NoError(t, quiz.Unpack(corpus, folder))
	b := loaded(t, nil, knowledge.Settings{Folder: folder, Paths: []string{"."}})
	score := need.Value(quiz.Take(corpus, func(question string) (paths []string) {
		for _, p := range b.Search(t.Context(), knowledge.Question{Text: question}, 5) {
			paths = append(paths, p.Path)
		}
		return paths
	}))
	if t.Logf("%+v", score); score.First < 66 || score.AmongFive < 88 || score.Silent < 85 {
		t.Fail()
	}
}
