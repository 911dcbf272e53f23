/* graph.h - graphs, their nodes and their edges. Needs the runtime's lock. */
#ifndef HEDDLE_RUNTIME_GRAPH_H
#define HEDDLE_RUNTIME_GRAPH_H

#include "runtime/graph_work.h"
#include "runtime/user_object.h"

typedef struct CUgraph_st Graph;

typedef struct CUgraphNode_st {
    Graph *graph;
    size_t index;             /* in its graph */
    uint64_t id, original_id; /* the second is of the node that it is a clone of */
    NodeWork work;
    Nodes after;
    bool is_disabled;
    /* For one walk of the graph. */
    enum { UNSEEN, OPEN, CLOSED } mark;
    Stream *branch; /* that it ran in, until another node continues it */
    Clock done;
} Node;

/* A word of device memory that kernels set, and conditional nodes read. */
typedef struct {
    uint64_t address;
    unsigned first_value;
    bool is_reset; /* at each launch */
} Condition;

struct CUgraph_st {
    uint64_t id;
    Nodes nodes;
    Nodes order; /* each node after those it depends on, as of graph_sort */
    VEC(Condition) conditions;
    UserObjects objects; /* one for each reference that it holds */
    bool is_owned;       /* by a node or an executable graph */
};

Graph *graph_new(void);
Graph *graph_clone(const Graph *graph);
/* Makes it hold the user objects that `model` does, in place of its own. */
void graph_hold_objects(Graph *graph, const Graph *model);
void graph_free(Graph *graph);
/* Whether the handle is a live one. */
bool graph_exists(const Graph *graph);
bool node_exists(const Node *node);
/* Whether these are nodes of the graph, each named once. */
bool graph_holds(const Graph *graph, Node *const *nodes, size_t count);

/* Whether it allocates or frees. The addresses are then its own, so there can be no second copy of it. */
bool graph_has_memory_nodes(const Graph *graph);

/* Takes the work. */
Node *graph_add(Graph *graph, NodeWork work, Node *const *after, size_t count);
void graph_remove(Node *node);
/* The clone of `original` in this graph or its children, or NULL. */
Node *graph_find_clone(const Graph *graph, const Node *original);
/* Sets the order of the graph and its children. false if there is a cycle. */
bool graph_sort(Graph *graph);
/* Whether each of `nodes` is one of `ends` or comes before one. */
bool graph_leads_to(Graph *graph, const Nodes *nodes, const Nodes *ends);

bool nodes_include(const Nodes *nodes, const Node *node);
void nodes_add_once(Nodes *nodes, Node *const *added, size_t count);
/* false if it was not there. */
bool nodes_remove(Nodes *nodes, const Node *node);

#endif
