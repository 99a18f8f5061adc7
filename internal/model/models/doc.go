// Package models finds, fetches and opens encoders by the names that users give them.
package models
