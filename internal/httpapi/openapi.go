package httpapi

import (
	_ "embed"
	"net/http"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/labstack/echo/v4"
)

//go:embed openapi.yaml
var openAPISource []byte

func openAPI() echo.HandlerFunc {
	document := sync.OnceValues(func() ([]byte, error) { return yaml.YAMLToJSON(openAPISource) })
	return func(c echo.Context) error {
		body, err := document()
		if err != nil {
			return err
		}
		return send(c, http.StatusOK, "application/json", body)
	}
}
