"""SetFit's scores for one draw. ``benchmarks.tagging`` runs this with SetFit's own Python.

python setfit_scores.py GIVEN.npz RESULT.npz STEPS
"""

import sys
import time

import numpy as np
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments


def main(given_path: str, result_path: str, steps: str) -> None:
    given = np.load(given_path)
    model = SetFitModel.from_pretrained(
        "sentence-transformers/all-MiniLM-L6-v2", multi_target_strategy="one-vs-rest"
    )
    wall, processor = time.perf_counter(), time.process_time()
    rows = Dataset.from_dict({"text": given["tagged"].tolist(), "label": given["Y"].tolist()})
    arguments = TrainingArguments(max_steps=int(steps), save_strategy="no", report_to="none")
    Trainer(model=model, args=arguments, train_dataset=rows).train()
    scores = model.predict_proba(given["rest"].tolist(), as_numpy=True)
    seconds = [time.perf_counter() - wall, time.process_time() - processor]
    np.savez(result_path, scores=scores, seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
