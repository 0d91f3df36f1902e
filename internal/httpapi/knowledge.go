package httpapi

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"chatgateway/channels"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/views"
)

const defaultPassages = 10

func (s *server) routeKnowledge(e *echo.Echo, operator operatorRoute) {
	operator(http.MethodGet, "/knowledge", func(c *call) error { return ok(onePage(s.Knowledge.Statuses(), nil))(c) })
	e.GET("/v1/knowledge/:id/search", s.searchKnowledge)
	operator(http.MethodGet, "/knowledge/:id/answers", s.inBase(s.taughtAnswers))
	operator(http.MethodPost, "/knowledge/:id/answers", s.withLesson(teach))
	operator(http.MethodPatch, "/knowledge/:id/answers/:answer", s.withLesson(rewordAnswer))
	operator(http.MethodDelete, "/knowledge/:id/answers/:answer", s.inBase(unteach))
	operator(http.MethodGet, "/gaps", func(c *call) error { return ok(s.Gaps.List(c.ctx, c.operator, c.page))(c) })
	operator(http.MethodPost, "/gaps/:id/dismiss", func(c *call) error {
		return c.noContent(s.Gaps.Dismiss(c.ctx, c.operator, c.id))
	})
	e.GET("/knowledge/:id/*", s.publishedPage)
}

func (s *server) inBase(handle func(*call, *knowledge.Base) error) func(*call) error {
	return func(c *call) error {
		base := s.Knowledge[c.id]
		if base == nil {
			return stored.ErrNotFound
		}
		return handle(c, base)
	}
}

// searchKnowledge is for operators, and for a turn whose agent has the base.
func (s *server) searchKnowledge(c echo.Context) error {
	token := strings.TrimPrefix(c.Request().Header.Get("Authorization"), "Bearer ")
	if !s.Turns.IsToken(token) {
		return s.asOperator(s.inBase(func(c *call, base *knowledge.Base) error { return s.search(c, base) }))(c)
	}
	bases, err := s.Turns.KnowledgeOf(c.Request().Context(), token)
	if err != nil || !slices.Contains(bases, c.Param("id")) {
		return cmp.Or(err, stored.ErrNotFound)
	}
	return s.search(c, s.Knowledge[c.Param("id")])
}

// foundPassage has its Markdown as safe HTML if that was asked for.
type foundPassage struct {
	knowledge.Passage
	HTML string `json:"html,omitempty"`
}

func (s *server) search(c echo.Context, base *knowledge.Base) error {
	limit, err := count(c, "limit", defaultPassages, 1)
	if err != nil {
		return err
	}
	question := knowledge.Question{Text: payload.Clean(c.QueryParam("q")), Context: payload.Clean(c.QueryParam("context"))}
	if strings.TrimSpace(question.Text) == "" {
		return channels.Refuse(channels.Malformed, "q is missing; send the question as ?q=")
	}
	found := []foundPassage{}
	for _, p := range base.Search(c.Request().Context(), question, int(min(limit, maxPage))) {
		item := foundPassage{Passage: p}
		if c.QueryParam("html") == "true" {
			item.HTML = s.Views.Markdown.HTML(p.Text)
		}
		found = append(found, item)
	}
	return answer(c, http.StatusOK, views.List[foundPassage]{Items: found})
}

func (s *server) taughtAnswers(c *call, base *knowledge.Base) error {
	const mostAnswers = 100
	before := knowledge.AnswerID(math.MaxInt64)
	if c.page.Cursor != "" {
		before = stored.ParseID[knowledge.AnswerID](c.page.Cursor)
	}
	if before == 0 {
		return fmt.Errorf("%w: cursor must be a next_cursor of this list", views.ErrBadQuery)
	}
	limit := min(c.page.Limit, mostAnswers)
	found, err := base.Answers(c.ctx, before, limit+1)
	list := views.List[knowledge.Answer]{Items: append([]knowledge.Answer{}, found[:min(len(found), limit)]...)}
	if len(found) > limit {
		list.NextCursor = new(found[limit-1].ID.String())
	}
	return ok(list, err)(c)
}

func (s *server) withLesson(handle func(*call, *knowledge.Base, knowledge.Lesson) error) func(*call) error {
	return func(c *call) error {
		var lesson knowledge.Lesson
		if err := decode(s, c, &lesson); err != nil {
			return err
		}
		return s.inBase(func(c *call, base *knowledge.Base) error { return handle(c, base, lesson) })(c)
	}
}

func teach(c *call, base *knowledge.Base, lesson knowledge.Lesson) error {
	taught, err := base.Teach(c.ctx, c.operator.ID, lesson)
	if err != nil {
		return err
	}
	return answer(c, http.StatusCreated, taught)
}

func answerID(c *call) knowledge.AnswerID {
	return stored.ParseID[knowledge.AnswerID](c.Param("answer"))
}

func rewordAnswer(c *call, base *knowledge.Base, change knowledge.Lesson) error {
	return ok(base.Reword(c.ctx, c.operator.ID, answerID(c), change))(c)
}

func unteach(c *call, base *knowledge.Base) error {
	return c.noContent(base.Unteach(c.ctx, answerID(c)))
}

func (s *server) publishedPage(c echo.Context) error {
	base := s.Knowledge[c.Param("id")]
	if base == nil {
		return echo.ErrNotFound
	}
	d := base.Published(strings.TrimPrefix(c.Request().URL.Path, "/knowledge/"+c.Param("id")+"/"))
	if d == nil {
		return echo.ErrNotFound
	}
	chargeAnswer(c, s.Memory.Answers)
	if err := awaitWork(c, s.Memory.Pages, pageCost); err != nil {
		return err
	}
	c.Response().Header().Set("Content-Security-Policy", knowledge.PagePolicy)
	return send(c, http.StatusOK, "text/html; charset=utf-8", knowledge.Page(d, s.Views.Markdown))
}
