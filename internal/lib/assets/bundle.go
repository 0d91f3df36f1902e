package assets

import (
	"fmt"
	"path"

	"github.com/evanw/esbuild/pkg/api"
)

type format = api.Format

const (
	module  = api.FormatESModule
	classic = api.FormatIIFE
)

// bundle keeps a module's names, so that an error's stack can be read.
func (s *Set) bundle(entry string, as format) []byte {
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry}, Bundle: true, Format: as, Charset: api.CharsetUTF8,
		MinifyWhitespace: true, MinifySyntax: true, MinifyIdentifiers: as == classic,
		Plugins: []api.Plugin{{Name: "embedded", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: "."}, resolve)
			build.OnLoad(api.OnLoadOptions{Filter: "."}, s.load)
		}}},
	})
	if len(result.Errors) > 0 { // a fault in the embedded source, whatever the request
		panic(fmt.Sprint(api.FormatMessages(result.Errors, api.FormatMessagesOptions{})))
	}
	return result.OutputFiles[0].Contents
}

func resolve(wanted api.OnResolveArgs) (api.OnResolveResult, error) {
	if wanted.Kind == api.ResolveCSSURLToken {
		return api.OnResolveResult{Path: wanted.Path, External: true}, nil
	}
	return api.OnResolveResult{Path: path.Join(path.Dir(wanted.Importer), wanted.Path), Namespace: "web"}, nil
}

func (s *Set) load(file api.OnLoadArgs) (api.OnLoadResult, error) {
	content, err := s.read(file.Path)
	loader := api.LoaderJS
	if path.Ext(file.Path) == ".css" {
		loader = api.LoaderCSS
	}
	return api.OnLoadResult{Contents: new(string(content)), Loader: loader}, err
}
