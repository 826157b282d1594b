/**
 * Works out what a query reads. SQL text and engines' plans are each lowered to one small tree of
 * relations and terms, through which conditions are pushed to the tables.
 */
@NullMarked
package dev.icepilot.core.reads;

import org.jspecify.annotations.NullMarked;
