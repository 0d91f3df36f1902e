package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// bodyFault says why GitHub would not take a comment.
func bodyFault(body string) string {
	switch {
	case strings.TrimSpace(body) == "":
		return "Body cannot be blank"
	case utf8.RuneCountInString(body) > 65536:
		return "Body is too long (maximum is 65536 characters)"
	}
	return ""
}

// addressed returns the issue or pull request of a request, or answers that there is none.
func (s *Server) addressed(w http.ResponseWriter, r *http.Request) *Thread {
	i := slices.IndexFunc(s.threads, func(t *Thread) bool {
		return t.Repository == r.PathValue("owner")+"/"+r.PathValue("name") && strconv.Itoa(t.Number) == r.PathValue("number") &&
			(t.Kind == PullRequest || t.Kind == Issue && !strings.Contains(r.URL.Path, "/pulls/"))
	})
	switch {
	case i < 0:
		refuse(w, http.StatusNotFound, "Not Found")
	case s.threads[i].moved:
		w.Header().Set("Location", s.URL+"/user")
		refuse(w, http.StatusMovedPermanently, "Moved Permanently")
	default:
		return s.threads[i]
	}
	return nil
}

func (s *Server) createComment(w http.ResponseWriter, r *http.Request, author User) {
	t := s.addressed(w, r)
	if t == nil {
		return
	}
	var input struct{ Body string }
	if json.NewDecoder(r.Body).Decode(&input) != nil {
		refuse(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	}
	comment, fault := Comment{Author: author, Body: input.Body}, bodyFault(input.Body)
	if parent := r.PathValue("parent"); parent != "" {
		i := slices.IndexFunc(t.comments, func(c *Comment) bool { return c.OnDiff && strconv.FormatInt(c.ID, 10) == parent })
		if i < 0 {
			refuse(w, http.StatusNotFound, "Parent comment not found")
			return
		}
		if comment.OnDiff, comment.Parent = true, t.comments[i]; comment.Parent.Parent != nil {
			fault = "Replies to replies are not supported"
		}
	}
	if fault != "" {
		respond(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": fault}}})
		return
	}
	respond(w, http.StatusCreated, s.post(t, comment).payload())
}

func (s *Server) post(t *Thread, c Comment) *Comment {
	posted := t.add(c)
	s.posted = append(s.posted, posted)
	return posted
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request, _ User) {
	t := s.addressed(w, r)
	if t == nil {
		return
	}
	since, err := time.Parse(time.RFC3339, cmp.Or(r.FormValue("since"), "2000-01-01T00:00:00Z"))
	if err != nil {
		refuse(w, http.StatusUnprocessableEntity, "since is not a timestamp")
		return
	}
	items := []object{}
	for _, c := range t.comments {
		if c.OnDiff == (r.PathValue("list") == "pulls") && !c.At.Before(since) {
			items = append(items, c.payload())
		}
	}
	s.respondPage(w, r, "page", items)
}

// respondPage answers with the page that the query's parameter names, and links to the next.
func (s *Server) respondPage(w http.ResponseWriter, r *http.Request, parameter string, items []object) {
	query := r.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	size = min(cmp.Or(size, 30), s.pageSize)
	page, _ := strconv.Atoi(query.Get(parameter))
	page = max(page, 1)
	if page*size < len(items) {
		query.Set(parameter, strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<%[1]s>; rel="first", <%[1]s?%[2]s>; rel="next"`, s.URL+r.URL.Path, query.Encode()))
	}
	respond(w, http.StatusOK, items[min((page-1)*size, len(items)):min(page*size, len(items))])
}
