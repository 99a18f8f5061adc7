// Package experiment is the pipeline behind every command: it reads a Recipe, extracts its features, and
// evaluates, trains, predicts or exports.
//
// Each command opens a study (study.go): a recipe with its runtime, encoders and cache. The study reads
// a corpus (rows.go, labels.go), fills in the defaults, and extracts the usable clips (clips.go). Then:
//
//   - [Evaluate] and [Train] make a trial of the recipe's systems in folds. Both fit through a learner,
//     and predict through what it trained, as [Model.Predict] does.
//   - [Export], [Extract] and [TestFeatures] take the features as they are.
//   - [Transcribe] and [AdaptRecogniser] read a recogniser's scores.
package experiment
