// Package hub downloads files, and models from the Hugging Face hub into the cache that its Python
// client uses. It honours HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE.
package hub
