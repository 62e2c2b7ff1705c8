package audit

// OpenWithCatalog is Open for formats and models that only a test knows.
var OpenWithCatalog = open
