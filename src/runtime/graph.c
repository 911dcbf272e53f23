#include "runtime/graph.h"

#include "runtime/handles.h"

#include <string.h>

static Handles graphs, all_nodes;

bool graph_exists(const Graph *graph) { return handles_hold(&graphs, graph); }

bool node_exists(const Node *node) { return handles_hold(&all_nodes, node); }

bool nodes_include(const Nodes *nodes, const Node *node) {
    FOR_EACH (entry, *nodes)
        if (*entry == node) return true;
    return false;
}

void nodes_add_once(Nodes *nodes, Node *const *added, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!nodes_include(nodes, added[i])) VEC_ADD(*nodes, added[i]);
}

bool nodes_remove(Nodes *nodes, const Node *node) {
    size_t kept = 0;
    FOR_EACH (entry, *nodes)
        if (*entry != node) nodes->items[kept++] = *entry;
    bool was_there = kept < nodes->count;
    nodes->count = kept;
    return was_there;
}

bool graph_holds(const Graph *graph, Node *const *nodes, size_t count) {
    if (!graph_exists(graph) || (count && !nodes)) return false;
    for (size_t i = 0; i < count; i++)
        if (!node_exists(nodes[i]) || nodes[i]->graph != graph ||
            nodes_include(&(Nodes){(Node **)nodes, i, i}, nodes[i]))
            return false;
    return true;
}

bool graph_has_memory_nodes(const Graph *graph) {
    FOR_EACH (node, graph->nodes)
        if ((*node)->work.kind == WORK_ALLOCATE || (*node)->work.kind == WORK_FREE) return true;
    return false;
}

Graph *graph_new(void) {
    static uint64_t last_id;
    Graph *graph = xcalloc(1, sizeof *graph);
    graph->id = ++last_id;
    handles_add(&graphs, graph);
    return graph;
}

Node *graph_add(Graph *graph, NodeWork work, Node *const *after, size_t count) {
    static uint64_t last_id;
    Node *node = xcalloc(1, sizeof *node);
    *node = (Node){.graph = graph, .index = graph->nodes.count, .id = ++last_id, .work = work};
    for (size_t i = 0; i < count; i++) VEC_ADD(node->after, after[i]);
    VEC_ADD(graph->nodes, node);
    handles_add(&all_nodes, node);
    return node;
}

void graph_hold_objects(Graph *graph, const Graph *model) {
    UserObjects old = graph->objects;
    graph->objects = (UserObjects){0};
    FOR_EACH (object, model->objects) user_object_retain(*VEC_PUSH(graph->objects, *object), 1);
    FOR_EACH (object, old) user_object_release(*object, 1);
    VEC_FREE(old);
}

Graph *graph_clone(const Graph *graph) {
    Graph *clone = graph_new();
    size_t count = graph->nodes.count;
    for (size_t i = 0; i < count; i++)
        graph_add(clone, work_copy(&graph->nodes.items[i]->work), NULL, 0)->original_id = graph->nodes.items[i]->id;
    for (size_t i = 0; i < count; i++)
        FOR_EACH (before, graph->nodes.items[i]->after)
            VEC_ADD(clone->nodes.items[i]->after, clone->nodes.items[(*before)->index]);
    FOR_EACH (condition, graph->conditions) VEC_ADD(clone->conditions, *condition);
    graph_hold_objects(clone, graph);
    return clone;
}

static void free_node(Node *node) {
    handles_remove(&all_nodes, node);
    work_release(&node->work);
    VEC_FREE(node->after);
    free(node);
}

void graph_remove(Node *node) {
    Graph *graph = node->graph;
    nodes_remove(&graph->nodes, node);
    FOR_EACH (other, graph->nodes) {
        nodes_remove(&(*other)->after, node);
        (*other)->index = (size_t)(other - graph->nodes.items);
    }
    free_node(node);
}

void graph_free(Graph *graph) {
    handles_remove(&graphs, graph);
    FOR_EACH (node, graph->nodes) free_node(*node);
    graph_hold_objects(graph, &(Graph){0});
    VEC_FREE(graph->nodes);
    VEC_FREE(graph->order);
    VEC_FREE(graph->conditions);
    free(graph);
}

static unsigned body_count(const Node *node) {
    return node->work.kind == WORK_CHILD || node->work.kind == WORK_CONDITIONAL ? node->work.body_count : 0;
}

Node *graph_find_clone(const Graph *graph, const Node *original) {
    if (original->index < graph->nodes.count && graph->nodes.items[original->index]->original_id == original->id)
        return graph->nodes.items[original->index];
    FOR_EACH (node, graph->nodes) {
        Node *found = (*node)->original_id == original->id ? *node : NULL;
        for (unsigned i = 0; i < body_count(*node) && !found; i++)
            found = graph_find_clone((*node)->work.bodies[i], original);
        if (found) return found;
    }
    return NULL;
}

/* Closes `end` and all that it comes after, adding each to `order` after those it depends on. false at a cycle. */
static bool walk_back(Node *end, Nodes *order) {
    Nodes path = {0};
    bool has_cycle = false;
    if (end->mark == UNSEEN) VEC_ADD(path, end);
    while (path.count && !has_cycle) {
        Node *node = VEC_LAST(path);
        if (node->mark != UNSEEN) {
            if (node->mark == OPEN) VEC_ADD(*order, node);
            node->mark = CLOSED;
            path.count--;
            continue;
        }
        node->mark = OPEN;
        FOR_EACH (before, node->after) {
            has_cycle |= (*before)->mark == OPEN;
            if ((*before)->mark == UNSEEN) VEC_ADD(path, *before);
        }
    }
    VEC_FREE(path);
    return !has_cycle;
}

static void start_walk(Graph *graph) {
    graph->order.count = 0;
    FOR_EACH (node, graph->nodes) (*node)->mark = UNSEEN;
}

bool graph_sort(Graph *graph) {
    start_walk(graph);
    FOR_EACH (node, graph->nodes) {
        if (!walk_back(*node, &graph->order)) return false;
        for (unsigned i = 0; i < body_count(*node); i++)
            if (!graph_sort((*node)->work.bodies[i])) return false;
    }
    return true;
}

bool graph_leads_to(Graph *graph, const Nodes *nodes, const Nodes *ends) {
    start_walk(graph);
    FOR_EACH (end, *ends) walk_back(*end, &graph->order);
    FOR_EACH (node, *nodes)
        if ((*node)->mark == UNSEEN) return false;
    return true;
}
