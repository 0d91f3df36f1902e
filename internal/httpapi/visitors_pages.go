package httpapi

import (
	"github.com/labstack/echo/v4"

	"chatgateway/internal/lib/assets"
	"chatgateway/internal/visitor"
)

func (s *server) routeWidgetPages(e *echo.Echo) {
	// Every page of a site loads the loader and its parts, so they are worth a few minutes of staleness.
	e.GET("/widget.js", func(c echo.Context) error { return sendWidgetAsset(c, visitor.Loader(), "max-age=300") })
	e.GET("/widget-assets/:name", func(c echo.Context) error {
		if name := c.Param("name"); name == "launcher.css" || name == "bridge.js" {
			c.Response().Header().Set("Access-Control-Allow-Origin", "*") // the loader reads it from the site's page
			return sendWidgetAsset(c, visitor.Asset(name), "max-age=300")
		}
		return sendWidgetAsset(c, visitor.Asset(c.Param("name")), "no-cache")
	})

	// The frame's files must match each other. Once one has arrived, a bad line need not carry it again.
	version := visitor.Version()
	e.GET("/widget-assets/:version/:name", func(c echo.Context) error {
		if c.Param("version") != version { // another node's, during an upgrade
			return sendWidgetAsset(c, visitor.Asset(c.Param("name")), "no-store")
		}
		return sendWidgetAsset(c, visitor.Asset(c.Param("name")), "max-age=31536000, immutable")
	})

	pages := map[*visitor.Channel]map[string]*assets.Asset{}
	for _, channel := range s.Visitors {
		pages[channel] = channel.Pages()
	}
	for _, name := range []string{"config", "frame", "demo"} {
		e.GET("/widget/:channel/"+name, s.onWidget(func(c echo.Context, channel *visitor.Channel) error {
			return sendWidgetAsset(c, pages[channel][name], "no-cache")
		}))
	}
}

func sendWidgetAsset(c echo.Context, asset *assets.Asset, caching string) error {
	c.Response().Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
	return sendAsset(c, asset, caching)
}
