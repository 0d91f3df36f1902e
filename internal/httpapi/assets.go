package httpapi

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"chatgateway/internal/lib/assets"
)

func sendAsset(c echo.Context, asset *assets.Asset, caching string) error {
	if asset == nil {
		return echo.ErrNotFound
	}
	asked, header := c.Request().Header, c.Response().Header()
	header.Set("Cache-Control", caching)
	header.Set("ETag", asset.ETag)
	header.Add("Vary", "Accept-Encoding")
	if asset.Policy != "" {
		header.Set("Content-Security-Policy", asset.Policy)
		header.Set("Referrer-Policy", "same-origin")
	}
	if strings.Contains(asked.Get("If-None-Match"), asset.ETag) {
		return c.NoContent(http.StatusNotModified)
	}
	if !strings.Contains(asked.Get("Accept-Encoding"), "gzip") {
		return send(c, http.StatusOK, asset.ContentType, asset.Plain)
	}
	header.Set("Content-Encoding", "gzip")
	return send(c, http.StatusOK, asset.ContentType, asset.Gzipped)
}
