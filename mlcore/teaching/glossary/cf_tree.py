"""Terms of the CF-Tree."""

TERMS = {
    "CF-Tree": "A tree that sums up similar rows in one pass, without looking at their labels.",
    "Clustering feature (CF)": "A group of rows in brief: their count N, their sum LS, and the sum "
    "of their squares SS.",
    "Centroid": "The mean of a group of rows: LS / N.",
    "Radius": "The root mean square distance of a group's rows from their centroid.",
    "Entry": "A tight group of rows in a leaf of the CF-Tree, kept as one CF.",
    "Leaf": "A node at the bottom of the CF-Tree. It holds a few entries that lie near each other.",
    "Absorb": "A row joins the nearest entry, because the radius stays within the threshold.",
    "Node split": "A node with too many entries becomes two, around its two farthest entries.",
    "Row cluster": "A group of the CF-Tree's entries. Each row belongs to the nearest cluster.",
    "Row map": "The rows along their two main directions (PCA). Other directions are hidden.",
    "Rows inserted": "How many training rows the CF-Tree has taken in so far.",
    "Row": "One example: a line of the data file, counted from 0.",
    "Chance": "What is found when rows are dealt at random to groups of the same sizes.",
}
