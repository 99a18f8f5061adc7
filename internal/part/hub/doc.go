// Package hub downloads files, and models from the Hugging Face hub into the cache that its Python
// client uses. It honours that client's variables, such as HF_HOME, and its stored token.
package hub
