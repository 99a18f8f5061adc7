// Package hub downloads files, and models from the Hugging Face hub into the cache that its Python
// client uses. It honours that client's variables, such as HF_HOME, and its stored token.
//
// The token is sent to the hub's own host alone. If the hub limits its rate, a download waits for up to five
// minutes at a time. transformers' AutoModel caches no preprocessor file or vocabulary, so those are fetched when
// the hub can be reached.
package hub
