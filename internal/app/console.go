package app

import "chatgateway/internal/httpapi"

func (w *wiring) console() httpapi.Console { return httpapi.Console{} }
