package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"
)

func repositoryOf(r *http.Request) string { return r.PathValue("owner") + "/" + r.PathValue("name") }

// Rename gives the repository another name. Under another owner it comes under another installation.
func (s *Server) Rename(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if owner, _, _ := strings.Cut(s.name, "/"); !strings.HasPrefix(name, owner+"/") {
		s.formerInstallation, s.installation = s.installation, s.installation+1
	}
	s.formerNames, s.name = append(s.formerNames, s.name), name
	for _, t := range s.threads {
		if t.repositoryID == RepositoryID {
			t.Repository = name
		}
	}
}

// ReuseFormerNames ends their redirects, as a new repository of the same name does.
func (s *Server) ReuseFormerNames() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.formerNames = nil
}

// byName serves /repositories/ID as /repos/OWNER/NAME, and redirects a former name there.
func (s *Server) byName(base string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		names := map[int]string{RepositoryID: s.name, RepositoryID + 1: otherRepository}
		former := slices.Clone(s.formerNames)
		s.mu.Unlock()
		for _, name := range former {
			if rest, found := strings.CutPrefix(r.URL.Path, "/repos/"+name+"/"); found {
				redirect(w, r, fmt.Sprintf("%s%s/repositories/%d/%s", s.URL, base, RepositoryID, rest))
				return
			}
		}
		for id, name := range names {
			if rest, found := strings.CutPrefix(r.URL.Path, fmt.Sprintf("/repositories/%d/", id)); found {
				r.URL.Path = "/repos/" + name + "/" + rest
			}
		}
		next.ServeHTTP(w, r)
	}
}

func redirect(w http.ResponseWriter, r *http.Request, to string) {
	status := http.StatusTemporaryRedirect
	if r.Method == http.MethodGet {
		status = http.StatusMovedPermanently
	}
	w.Header().Set("Location", to)
	respond(w, status, object{"message": "Moved Permanently", "url": to})
}

func (s *Server) getRepository(w http.ResponseWriter, r *http.Request, _ User) {
	if i := slices.IndexFunc(s.threads, func(t *Thread) bool { return t.Repository == repositoryOf(r) }); i >= 0 {
		respond(w, http.StatusOK, s.threads[i].repository())
		return
	}
	refuse(w, http.StatusNotFound, "Not Found")
}

func (t *Thread) issue() github.Issue {
	issue := github.Issue{Number: &t.Number, RepositoryURL: new(t.s.URL + "/repos/" + t.Repository)}
	if t.Kind == PullRequest {
		issue.PullRequestLinks = &github.PullRequestLinks{HTMLURL: new(t.URL())}
	}
	return issue
}

func (s *Server) getIssue(w http.ResponseWriter, r *http.Request, _ User) {
	switch t := s.thread(r); {
	case t == nil:
		refuse(w, http.StatusNotFound, "Not Found")
	case t.movedTo != nil:
		redirect(w, r, fmt.Sprintf("%s/repositories/%d/issues/%d", s.URL, t.movedTo.repositoryID, t.movedTo.Number))
	default:
		respond(w, http.StatusOK, t.issue())
	}
}

func (s *Server) listIssues(w http.ResponseWriter, r *http.Request, _ User) {
	listed := []github.Issue{}
	for _, t := range s.threads {
		if t.Kind != Discussion && t.Repository == repositoryOf(r) {
			listed = append(listed, t.issue())
		}
	}
	respond(w, http.StatusOK, listed)
}

// getPermission answers as for a public repository, which everyone may read.
func (s *Server) getPermission(w http.ResponseWriter, r *http.Request, _ User) {
	if s.setup.NoPushAccess {
		refuse(w, http.StatusForbidden, "Must have push access to view collaborator permission.")
		return
	}
	permission, role := "read", "read"
	switch r.PathValue("login") {
	case PrivateMember().Login, TokenOwner().Login:
		permission, role = "write", "maintain"
	case Triager().Login:
		role = "triage"
	}
	respond(w, http.StatusOK, github.RepositoryPermissionLevel{Permission: &permission, RoleName: &role})
}

func getAssignee(w http.ResponseWriter, r *http.Request, _ User) {
	switch r.PathValue("login") {
	case PrivateMember().Login, Triager().Login, Owner().Login:
		w.WriteHeader(http.StatusNoContent)
	default:
		refuse(w, http.StatusNotFound, "Not Found")
	}
}
