package app

import "chatgateway/internal/httpapi"

func (w *wiring) visitors() httpapi.Visitors { return httpapi.Visitors{} }
