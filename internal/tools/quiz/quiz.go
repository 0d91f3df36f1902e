// Package quiz scores a search on the corpus's AWS guides, their questions, and questions on stray subjects.
package quiz

import (
	"archive/tar"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Unpack writes the guides' pages into a folder.
func Unpack(corpus, folder string) error {
	file, err := os.Open(filepath.Join(corpus, "aws-docs", "docs.tar.gz"))
	if err != nil {
		return err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for members := tar.NewReader(unpacked); ; {
		member, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !strings.HasSuffix(member.Name, ".md") || !filepath.IsLocal(member.Name) {
			continue
		}
		path := filepath.Join(folder, member.Name)
		page, err := io.ReadAll(members)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, page, 0o600)); err != nil {
			return err
		}
	}
}

// Score holds shares, in percent.
type Score struct {
	// First and AmongFive are of the questions, by where their page came. Silent is of the stray ones, if nothing came.
	First, AmongFive, Silent float64
}

// Take asks every question. search returns the paths of the first five results.
func Take(corpus string, search func(question string) []string) (s Score, err error) {
	table, tableErr := os.ReadFile(filepath.Join(corpus, "aws-docs", "questions.csv"))
	list, listErr := os.ReadFile(filepath.Join(corpus, "off-topic", "questions.txt"))
	rows, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
	if err := errors.Join(tableErr, listErr, err); err != nil {
		return s, err
	}
	questions, strays := rows[1:], strings.Split(strings.TrimSpace(string(list)), "\n")
	for _, row := range questions {
		guide, page, _ := strings.Cut(strings.TrimSpace(row[len(row)-1]), "/")
		isRight := func(path string) bool { return strings.HasSuffix(path, guide+"/doc_source/"+page) }
		place := slices.IndexFunc(search(row[0]), isRight)
		if place == 0 {
			s.First++
		}
		if place >= 0 {
			s.AmongFive++
		}
	}
	for _, question := range strays {
		if len(search(question)) == 0 {
			s.Silent++
		}
	}
	asked := float64(len(questions))
	return Score{100 * s.First / asked, 100 * s.AmongFive / asked, 100 * s.Silent / float64(len(strays))}, nil
}
