package allot.agent.engine;

import allot.core.InputException;
import allot.core.submit.Request;

/** A request, or the failure to read one. */
public interface ParsedRequest {
  Request get() throws InputException;
}
