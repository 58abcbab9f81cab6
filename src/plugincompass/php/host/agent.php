<?php
/**
 * The agent: one PHP process on an SSH host for each run, since PHP is all that a host must have.
 *
 * It reads requests as JSON lines and answers in lines that start with a mark, so that a banner or
 * a shell profile corrupts nothing. Its locks and commands end when its stdin does.
 */

namespace PluginCompass\Host;

const SECONDS_OF_SILENCE = 90;
/** Yielded by an operation that waits for nothing, and only lets the others have a turn. */
const BUSY = true;

final class Failure extends \Exception {
	public $reason;

	public function __construct( $reason, $message ) {
		parent::__construct( $message );
		$this->reason = $reason;
	}
}

final class Agent {
	public static $mark = '';

	/** Operations that are waiting for something, as generators, by request. */
	private static $tasks = array();

	public static function send( array $message ) {
		$line = "\n" . self::$mark . json_encode( $message, JSON_INVALID_UTF8_SUBSTITUTE ) . "\n";
		while ( '' !== $line && $sent = @fwrite( STDOUT, $line ) ) {
			$line = (string) substr( $line, $sent );
		}
	}

	public static function serve( $mark ) {
		self::$mark = $mark;
		self::send( array( 'started' => true ) );
		// The web server's user must be able to write a site's files. Its folder's name is the key.
		umask( 0 );
		stream_set_blocking( STDIN, false );
		$pending = '';
		$heard   = time();
		$is_busy = false;
		while ( ! feof( STDIN ) && time() - $heard < SECONDS_OF_SILENCE ) {
			$read = array( STDIN );
			$none = null;
			stream_select( $read, $none, $none, 0, $is_busy ? 0 : ( self::$tasks || Sites::$open ? 4000 : 500000 ) );
			while ( false !== ( $chunk = fgets( STDIN ) ) ) {
				$pending .= $chunk;
				if ( "\n" === substr( $chunk, -1 ) ) {
					self::accept( json_decode( $pending, true ) );
					$pending = '';
				}
				$heard = time();
			}
			Sites::send_journals();
			$is_busy = false;
			foreach ( array_keys( self::$tasks ) as $id ) {
				$is_busy = BUSY === self::advance( $id, self::$tasks[ $id ] ) || $is_busy;
			}
		}
		self::$tasks = array();
		Sites::abandon();
		if ( Lanes::leave() ) {
			// The client has its result by now.
			reap( false );
		}
	}

	private static function accept( $request ) {
		if ( isset( $request['cancel'] ) ) {
			unset( self::$tasks[ $request['cancel'] ] );
		} elseif ( isset( $request['op'] ) ) {
			$task = ( static function () use ( $request ) {
				yield;
				$result = ( __NAMESPACE__ . '\op_' . $request['op'] )( $request );
				return $result instanceof \Generator ? yield from $result : $result;
			} )();
			self::$tasks[ $request['id'] ] = $task;
			self::advance( $request['id'], $task );
		}
	}

	/** Gives what the task yields, if it has not ended. */
	private static function advance( $id, \Generator $task ) {
		try {
			$task->next();
			if ( $task->valid() ) {
				return $task->current();
			}
			$answer = array( 'result' => $task->getReturn() );
		} catch ( \Throwable $error ) {
			$is_sql = $error instanceof \mysqli_sql_exception;
			$answer = array(
				'failure' => $error instanceof Failure ? $error->reason : ( $is_sql ? 'database_trouble' : 'host_trouble' ),
				'message' => $error->getMessage(),
			);
		}
		unset( self::$tasks[ $id ] );
		Sites::send_journals();
		self::send( compact( 'id' ) + $answer );
	}
}

/** Does all of a generator's steps now, where nothing else needs a turn. */
function finish( \Generator $steps ) {
	foreach ( $steps as $step ) {
		BUSY === $step || usleep( 4000 );
	}
	return $steps->getReturn();
}

function op_nothing() {}

set_error_handler(
	static function ( $level, $message ) {
		if ( error_reporting() & $level & E_WARNING ) {
			throw new Failure( 'host_trouble', $message );
		}
		return true;
	}
);
