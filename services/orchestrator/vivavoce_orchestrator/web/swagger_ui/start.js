SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#manual",
  deepLinking: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null, // The default sends the document's address to an outside service.
});
